import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { fileTools } from '../../src-main/capabilities/index.ts';
import { scratchStorage, startToolRun } from './tool-run.ts';

/** A run with the file tools, whose folder holds these files. */
export async function fileRun(files: Record<string, string | Uint8Array> = {}) {
  const { store } = await scratchStorage();
  const run = await startToolRun(store, fileTools());
  const put = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(join(run.folder, name)), { recursive: true });
    writeFileSync(join(run.folder, name), content);
  };
  for (const [name, content] of Object.entries(files)) put(name, content);
  return {
    ...run,
    store,
    put,
    bytes: (name: string) => readFileSync(join(run.folder, name)),
    text: async (path: string) => String((await run.call('files.read', { path })).content),
    /** The last picture that the model was shown. */
    shown() {
      const kept = store.journal.read({ kinds: ['artifact.stored'] });
      const view = kept.findLast(({ payload }) => payload.role === 'view');
      return readFileSync(store.artifacts.pathOf(view?.payload.sha256 ?? ''));
    },
  };
}

/** Red on its left half and blue on its right. */
export function twoColours(width: number, height: number, format: 'png' | 'jpeg' = 'png') {
  const canvas = createCanvas(width, height);
  const pen = canvas.getContext('2d');
  pen.fillStyle = '#f00';
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = '#00f';
  pen.fillRect(width / 2, 0, width, height);
  return format === 'png' ? canvas.encodeSync('png') : canvas.encodeSync('jpeg');
}

/** A picture's size, and the colour at a point that is given as shares of its width and height. */
export async function look(bytes: Uint8Array) {
  const image = await loadImage(bytes);
  const { width, height } = image;
  const pen = createCanvas(width, height).getContext('2d');
  pen.drawImage(image, 0, 0);
  const names = ['black', 'blue', 'green', 'cyan', 'red', 'magenta', 'yellow', 'white'];
  const nameOf = ([r = 0, g = 0, b = 0]: Iterable<number>) =>
    names[(r >> 7) * 4 + (g >> 7) * 2 + (b >> 7)];
  return {
    width,
    height,
    colourAt: (x: number, y: number) => nameOf(pen.getImageData(x * width, y * height, 1, 1).data),
    hasInk: () => pen.getImageData(0, 0, width, height).data.some((level) => level < 64),
  };
}
