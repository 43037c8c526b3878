import { Readability, isProbablyReaderable } from '@mozilla/readability';
import { convert } from 'html-to-text';
import { type HtmlDocument, parseHtml } from './parse-html.ts';

export interface HtmlJob {
  html: string;
  /** With it, links are kept. */
  url?: string;
  /** Leaves out what surrounds an article. */
  mainContent?: boolean;
}

export interface HtmlText {
  title?: string;
  text: string;
  /** True when what surrounds an article was left out. */
  trimmed: boolean;
}

const UNREAD = ['head', 'title', 'script', 'style', 'svg', 'img', 'template', '[hidden]'];
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];
const ONE_LINE = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

function resolveLinks(document: HtmlDocument, pageUrl: string): void {
  const declared = document.querySelector('base[href]')?.getAttribute('href') ?? '';
  const base = URL.parse(declared, pageUrl)?.href ?? pageUrl;
  for (const link of document.querySelectorAll('a[href]')) {
    const href = link.getAttribute('href') ?? '';
    const url = href.startsWith('#') ? null : URL.parse(href, base);
    if (url && /^(https?|mailto|tel):$/.test(url.protocol)) link.setAttribute('href', url.href);
    else link.removeAttribute('href');
  }
}

function articleOf(document: HtmlDocument): string | undefined {
  const page = document as unknown as Parameters<typeof isProbablyReaderable>[0];
  try {
    return (isProbablyReaderable(page) && new Readability(page).parse()?.content) || undefined;
  } catch {
    // A page that it cannot make sense of is read whole.
    return undefined;
  }
}

export function htmlText({ html, url, mainContent }: HtmlJob): HtmlText {
  const page = /<html[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`;
  const document = parseHtml(page);
  const title = document.querySelector('title')?.textContent?.trim().slice(0, 300);
  if (url) resolveLinks(document, url);
  const whole = document.toString();
  const article = mainContent ? articleOf(document) : undefined;
  const text = convert(article ?? whole, {
    wordwrap: false,
    baseElements: { selectors: [] },
    formatters: {
      cell(element, walk, builder) {
        walk(element.children, builder);
        builder.addInline(' | ');
      },
    },
    selectors: [
      ...UNREAD.map((selector) => ({ selector, format: 'skip' })),
      ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
      ...['tr', 'dt', 'dd'].map((selector) => ({ selector, format: 'block', options: ONE_LINE })),
      ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
      { selector: 'a', options: { ignoreHref: !url, hideLinkHrefIfSameAsText: true } },
    ],
  });
  const tidy = text.replace(/ \|$/gm, '').replace(/\n{3,}/g, '\n\n');
  return { title, text: tidy.trim(), trimmed: article !== undefined };
}
