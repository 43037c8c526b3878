import type { Renderer, RendererOptions } from './renderer.ts';

/** False where this machine has nothing to draw a page with. Starts nothing. */
export async function canRender(options: RendererOptions = {}): Promise<boolean> {
  const { findEngine } = await import('./engine.ts');
  return (await findEngine(options)) !== undefined;
}

/** Starts nothing until a page is drawn. */
export function rendererFor(options: RendererOptions = {}): Renderer {
  return {
    async pdf(source, signal) {
      const { draw } = await import('./render-pool.ts');
      const { base64, problems } = await draw({ source }, options, signal);
      return { bytes: Buffer.from(base64, 'base64'), problems };
    },

    async png(source, picture, signal) {
      const { draw } = await import('./render-pool.ts');
      const { base64, pages, problems } = await draw({ source, picture }, options, signal);
      const bytes = Buffer.from(base64, 'base64');
      if (pages !== undefined) return { bytes, pages, problems };
      const { parse } = await import('../formats/parser.ts');
      return { ...(await parse('printedPicture', { ...picture, bytes }, signal)), problems };
    },
  };
}
