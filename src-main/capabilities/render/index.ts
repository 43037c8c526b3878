import { InputError } from '../../../src-shared/failure.ts';
import { NO_BROWSER } from '../browser/launch.ts';
import type { Renderer, RendererOptions } from './renderer.ts';

/** False where this machine has nothing to draw a page with. Starts nothing. */
export function canRender(_options: RendererOptions = {}): Promise<boolean> {
  return Promise.resolve(false);
}

/** Starts nothing until a page is drawn. */
export function rendererFor(_options: RendererOptions = {}): Renderer {
  const refuse = (): Promise<never> => Promise.reject(new InputError('no-browser', NO_BROWSER));
  return { pdf: refuse, png: refuse };
}
