// What the app needs in order to be the render process of another copy of itself.
export { serveDrawings } from '../capabilities/render/draw.ts';
export type { Tab } from '../capabilities/render/tab.ts';
