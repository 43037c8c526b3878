// All that a rendered page can load: its folder, as a web site that exists only for that page.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { getMimeType } from 'hono/utils/mime';
import { decodeText } from '../../../src-shared/decode-text.ts';
import { codeOf, InputError } from '../../../src-shared/failure.ts';
import { findRunFile, MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import { fontFiles } from './fonts.ts';
import type { PageSource } from './renderer.ts';

export interface Served {
  body: Buffer;
  headers: Record<string, string>;
}

const POLICY = [
  "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'",
  "form-action 'none'",
  'sandbox allow-scripts allow-same-origin',
].join('; ');

const PAGE_TYPES = { html: 'text/html', svg: 'image/svg+xml' };
const REFUSALS: Partial<Record<string, string>> = {
  'no-such-file': 'there is no such file',
  'path-outside': 'it leads outside the folder',
  'file-too-large': 'it is over the limit of 50 MiB a file',
};

export const ONLY_THE_FOLDER = 'a page can load only the files of its folder';

async function read(folder: string, path: string): Promise<Buffer> {
  const { absolute, size } = await findRunFile(folder, path);
  if (size > MAX_FILE_BYTES)
    throw new InputError('file-too-large', `${path} is over the limit of 50 MiB a file.`);
  return readFile(absolute);
}

function served(body: Buffer | string, type: string): Served {
  const headers = {
    'content-type': typeof body === 'string' ? `${type}; charset=utf-8` : type,
    'content-security-policy': POLICY,
    'x-dns-prefetch-control': 'off',
    'cache-control': 'no-store',
  };
  return { body: typeof body === 'string' ? Buffer.from(body) : body, headers };
}

export class PageSite {
  /** New for each page, so that none shares a process or storage with another. */
  readonly origin = `https://${randomUUID()}.invalid`;
  readonly fonts = fontFiles().map((font) => ({ ...font, url: `/${randomUUID()}.ttf` }));
  readonly url: string;
  readonly type: 'html' | 'svg';
  readonly #folder: string;
  readonly #page: Served;

  static async open({ folder, path, content }: PageSource): Promise<PageSite> {
    if (content) return new PageSite(folder, path, content);
    const bytes = await read(folder, path);
    const isSvg = (text: string): boolean => /^\s*(<[?!][^>]*>\s*)*<svg[\s>]/i.test(text);
    const type = /\.svg$/i.test(path) || isSvg(bytes.toString('utf8', 0, 4096)) ? 'svg' : 'html';
    const text = await decodeText(bytes);
    if (text === undefined) throw new InputError('unreadable', `${path} is not HTML or SVG text.`);
    return new PageSite(folder, path, { type, text });
  }

  private constructor(folder: string, path: string, content: Required<PageSource>['content']) {
    this.url = new URL(`${this.origin}/${path.split('/').map(encodeURIComponent).join('/')}`).href;
    this.type = content.type;
    this.#folder = folder;
    this.#page = served(content.text, PAGE_TYPES[content.type]);
  }

  /** The file at this address, or the reason why the page does not get it. */
  async get(address: string): Promise<Served | string> {
    if (address === this.url) return this.#page;
    const url = URL.parse(address);
    if (url?.origin !== this.origin) return ONLY_THE_FOLDER;
    const font = this.fonts.find((each) => each.url === url.pathname);
    if (font) return served(await readFile(font.file), 'font/ttf');
    try {
      const path = decodeURIComponent(url.pathname.slice(1));
      const [type = 'application/octet-stream'] = getMimeType(path.toLowerCase())?.split(';') ?? [];
      const bytes = await read(this.#folder, path);
      return served(type.startsWith('text/') ? ((await decodeText(bytes)) ?? bytes) : bytes, type);
    } catch (error) {
      return REFUSALS[codeOf(error) ?? ''] ?? 'it could not be read';
    }
  }

  /** The text with each of this site's addresses as a path in the folder. */
  withPaths(text: string): string {
    return text.replaceAll(`${this.origin}/`, '');
  }
}
