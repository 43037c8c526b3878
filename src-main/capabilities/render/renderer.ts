/** A page to draw. It may load the files of `folder`, and no other file or address. */
export interface PageSource {
  /** An absolute path. */
  folder: string;
  /** An HTML or SVG file inside the folder, with forward slashes. Relative links start here. */
  path: string;
  /** The page's text, in place of that file's, which then need not exist. */
  content?: { type: 'html' | 'svg'; text: string };
}

export interface Rendered {
  bytes: Uint8Array;
  /** What the page asked for and did not get, and the errors of its scripts. One line each. */
  problems: string[];
}

export interface PictureOptions {
  /**
   * Draws only this page or screenful, from 1, on white. Without it, all of the content is drawn,
   * and an SVG keeps its transparency.
   */
  page?: number;
  /** Scales the picture to fit, in pixels. */
  width?: number;
  height?: number;
}

/** Draws HTML and SVG. It rejects with the signal's reason, or an `InputError` that names the cause. */
export interface Renderer {
  pdf(source: PageSource, signal: AbortSignal): Promise<Rendered>;
  png(
    source: PageSource,
    options: PictureOptions,
    signal: AbortSignal,
  ): Promise<Rendered & { pages: number }>;
}

export interface RendererOptions {
  env?: NodeJS.ProcessEnv;
  /** The browser to draw with where the app's own is not at hand. Defaults to the first found. */
  browserPath?: string;
  /** How long one page may take. Defaults to 30. */
  seconds?: number;
}
