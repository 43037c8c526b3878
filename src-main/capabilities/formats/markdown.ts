// What the makers of pages, Word files and slides share.
import { imageSize } from 'image-size';
import { marked, type MarkedToken, type Token } from 'marked';
import { parseHtml } from './parse-html.ts';

/** Markdown, and by their addresses the pictures that it shows, each a PNG or a JPEG. */
export interface MarkdownJob {
  text: string;
  pictures: Map<string, Uint8Array>;
}

export interface MadeDocument {
  bytes: Uint8Array;
  problems: string[];
}

export interface Emphasis {
  bold?: boolean;
  italic?: boolean;
  strike?: boolean;
  code?: boolean;
  link?: string;
}

/** A stretch of text in one style, a line break (`\n`), or a picture with its description. */
export interface Span extends Emphasis {
  text: string;
  picture?: string;
}

export const COLOURS = { text: '1F2430', accent: '1F4E79', line: 'C9CFDB', tint: 'EEF2F8' };

export function blocksOf(text: string): MarkedToken[] {
  return marked.lexer(text.replace(/^\ufeff/, '')) as MarkedToken[];
}

/** The words of a piece of HTML, with its entities read. */
export function wordsIn(html: string): string {
  return parseHtml(`<html><body>${html}</body></html>`).body.textContent;
}

export function spansOf(tokens: Token[] = [], style: Emphasis = {}): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, { ...style, bold: true });
      case 'em':
        return spansOf(token.tokens, { ...style, italic: true });
      case 'del':
        return spansOf(token.tokens, { ...style, strike: true });
      case 'link': {
        const link = /^(https?|mailto|tel):/i.test(token.href) ? token.href : undefined;
        return spansOf(token.tokens, { ...style, link });
      }
      case 'codespan':
        return [{ ...style, code: true, text: token.text }];
      case 'image':
        return [{ text: token.text, picture: token.href }];
      case 'br':
        return [{ text: '\n' }];
      case 'html':
        return /^<br\b/i.test(token.text) ? [{ text: '\n' }] : [];
      case 'checkbox':
        return [{ text: token.checked ? '☑ ' : '☐ ' }];
      default: {
        if ('tokens' in token && token.tokens) return spansOf(token.tokens, style);
        const text = ('text' in token ? token.text : '').replace(/\s*\n\s*/g, ' ');
        return [{ ...style, text: withoutControls(text.replace(/&#?\w+;/g, wordsIn)) }];
      }
    }
  });
}

/** XML cannot hold these, and an office file that does will not open. */
export function withoutControls(text: string): string {
  return text.replace(/(?![\t\n])\p{Cc}/gu, '');
}

/** The size at which a picture fits a box. `perPixel` is the most that one pixel may measure. */
export function fitted(
  bytes: Uint8Array,
  box: { width: number; height: number; perPixel: number },
): { width: number; height: number; type: 'png' | 'jpg' } {
  const { width, height, type } = imageSize(bytes);
  const scale = Math.min(box.perPixel, box.width / width, box.height / height);
  return { width: width * scale, height: height * scale, type: type === 'png' ? 'png' : 'jpg' };
}

/** The addresses of the pictures that the text shows. */
export function markdownPictures({ text }: { text: string }): string[] {
  const addresses = new Set<string>();
  void marked.walkTokens(blocksOf(text), (token) => {
    if (token.type === 'image') addresses.add(token.href as string);
  });
  return [...addresses];
}

const PAGE_STYLE = `
@page { size: A4; margin: 20mm }
body { font: 10.5pt/1.55 Inter, system-ui, sans-serif; color: #${COLOURS.text} }
@media screen { body { max-width: 46em; margin: 3em auto; padding: 0 1.5em; font-size: 16px } }
h1, h2, h3, h4 { color: #${COLOURS.accent}; line-height: 1.2; margin: 1.4em 0 .5em; break-after: avoid }
h1 { font-size: 2.1em; margin-top: .4em; letter-spacing: -.02em }
h2 { font-size: 1.35em }
a { color: #${COLOURS.accent} }
img { max-width: 100%; max-height: 200mm }
table { border-collapse: collapse; width: 100%; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { border-bottom: 1px solid #${COLOURS.line}; padding: .4em .7em; vertical-align: top }
th { background: #${COLOURS.tint} }
th:not([align]) { text-align: left }
tr, img, pre { break-inside: avoid }
blockquote { margin: 1em 0; padding: 0 1em; border-left: 3px solid #${COLOURS.line} }
pre { background: #${COLOURS.tint}; padding: .8em 1em; white-space: pre-wrap }
hr { border: 0; border-top: 1px solid #${COLOURS.line}; margin: 1.5em 0 }
`;

/** A whole web page, styled for the screen and for print. */
export function markdownPage({ text }: { text: string }): string {
  const body = marked.parser(blocksOf(text));
  const title = /<h1>(.*?)<\/h1>/s.exec(body)?.[1]?.replace(/<[^>]*>/g, '') ?? '';
  const viewport = '<meta name="viewport" content="width=device-width, initial-scale=1">';
  return `<!doctype html>\n<meta charset="utf-8">${viewport}<title>${title}</title>\n<style>${PAGE_STYLE}</style>\n${body}`;
}
