import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../src-shared/failure.ts';
import type { Extracted, ExtractJob, ExtractReply } from './extract.ts';

type HtmlJob = Extract<ExtractJob, { format: 'html' }>;

/** The little of the DOM that is used here. */
interface HtmlElement {
  readonly textContent: string | null;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
}

interface HtmlDocument {
  querySelector(selector: string): HtmlElement | null;
  querySelectorAll(selector: string): HtmlElement[];
  toString(): string;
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

async function articleOf(document: HtmlDocument): Promise<string | undefined> {
  const { isProbablyReaderable, Readability } = await import('@mozilla/readability');
  const page = document as unknown as Parameters<typeof isProbablyReaderable>[0];
  if (!isProbablyReaderable(page)) return undefined;
  return new Readability(page).parse()?.content ?? undefined;
}

async function fromHtml({ html, url, mainContent }: HtmlJob): Promise<Extracted> {
  const [{ DOMParser }, { convert }] = await Promise.all([
    import('linkedom'),
    import('html-to-text'),
  ]);
  const page = /<html[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`;
  const document = new DOMParser().parseFromString(page, 'text/html') as unknown as HtmlDocument;
  const title = document.querySelector('title')?.textContent?.trim().slice(0, 300);
  if (url) resolveLinks(document, url);
  const whole = document.toString();
  const article = mainContent ? await articleOf(document).catch(() => undefined) : undefined;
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
  return { title, pages: [tidy.trim()], trimmed: article !== undefined };
}

async function fromPdf(bytes: Uint8Array): Promise<Extracted> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  return { pages: (await extractText(pdf)).text };
}

async function perform(job: ExtractJob): Promise<ExtractReply> {
  try {
    return { extracted: await (job.format === 'pdf' ? fromPdf(job.bytes) : fromHtml(job)) };
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException')
      return { problem: 'The PDF is locked with a password.' };
    return { problem: `The ${job.format.toUpperCase()} could not be read: ${messageOf(error)}` };
  }
}

parentPort?.postMessage(await perform(workerData as ExtractJob));
