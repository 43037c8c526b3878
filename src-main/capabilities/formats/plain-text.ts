import { decodeText } from '../../../src-shared/decode-text.ts';
import type { HtmlJob, HtmlText } from './html.ts';

export interface TextJob {
  bytes: Uint8Array;
  /** The encoding that their sender named. */
  charset?: string;
}

/** Undefined for binary. */
export function plainText({ bytes, charset }: TextJob): Promise<string | undefined> {
  return decodeText(bytes, charset);
}

/** What a reader sees of a page, or the text itself if it is no HTML. Undefined for binary. */
export async function readableText({
  bytes,
  charset,
  isHtml,
  ...page
}: TextJob & Omit<HtmlJob, 'html'> & { isHtml?: boolean }): Promise<HtmlText | undefined> {
  const text = await decodeText(bytes, charset);
  if (text === undefined) return undefined;
  if (!(isHtml ?? /^\s*<(!doctype )?html/i.test(text))) return { text, trimmed: false };
  return (await import('./html.ts')).htmlText({ ...page, html: text });
}
