import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import { resolveInside } from '../runtime/run-files.ts';
import { saveFile } from './files/save.ts';
import { documentText } from './formats/document.ts';
import { formatOf, isPlainText } from './formats/format.ts';
import type { HtmlText } from './formats/html.ts';
import { parse } from './formats/parser.ts';
import { type AddressGuard, createAddressGuard, parseWebUrl } from './network/address-guard.ts';
import { charsetOf, sendGuarded, type WebReply } from './network/guarded-request.ts';
import { pageOf } from './text/page-of.ts';

export interface WebFetchOptions {
  guard?: AddressGuard;
  /** Removes secrets before the text is cut into pages, where one could be split in two. */
  scrub?(text: string): string;
}

const TO_READ = { timeoutMs: 15_000, maxBytes: 5_000_000 };
const TO_SAVE = { timeoutMs: 60_000, maxBytes: 50_000_000 };
const PAGE_CHARACTERS = 24_000;
const ACCEPT = 'text/html, text/*;q=0.9, application/json;q=0.9, */*;q=0.5';

async function readable(
  { bytes, contentType, url }: WebReply,
  mainContent: boolean,
  signal: AbortSignal,
): Promise<HtmlText> {
  const format = await formatOf(bytes, '');
  if (!isPlainText(format) && format !== 'picture')
    return { text: (await documentText(bytes, '', signal)).pages.join('\n\n'), trimmed: false };
  const isHtml = contentType ? /html/i.test(contentType) : undefined;
  const job = { bytes, charset: charsetOf(contentType), isHtml, url: url.href, mainContent };
  const read = format === 'picture' ? undefined : await parse('readableText', job, signal);
  if (read) return read;
  const problem = `That is not text (${contentType || 'no content type'}). save_as keeps it as a file.`;
  throw new InputError('not-text', problem);
}

const fetchInput = z.strictObject({
  url: z.string(),
  offset: z.int().min(0).default(0),
  whole_page: z.boolean().default(false).describe("Keep an article's menus and footer too"),
  save_as: z.string().min(1).optional().describe('Save it at this path instead of reading it'),
});

/** `web.fetch`. */
export function webFetchTools(options: WebFetchOptions = {}): Capability[] {
  const { guard = createAddressGuard(), scrub = (text) => text } = options;
  return [
    defineCapability({
      name: 'web.fetch',
      version: '1.2',
      description:
        'Read a public web page or document as text with its links. A long one comes in pages: ' +
        'pass next_offset as offset.',
      reach: 'read-only',
      furtherReach: (args) => (args.save_as === undefined ? undefined : 'own-files'),
      input: fetchInput,
      async execute({ url, offset, whole_page: wholePage, save_as: saveAs }, context) {
        const { run, signal } = context;
        if (saveAs) await resolveInside(run.filesFolder(), saveAs);
        const reply = await sendGuarded(
          { method: 'GET', url: parseWebUrl(url), headers: { accept: saveAs ? '*/*' : ACCEPT } },
          { guard, signal, ...(saveAs ? TO_SAVE : TO_READ) },
        );
        const head = { url: reply.url.href, status: reply.status, content_type: reply.contentType };
        if (reply.status >= 400)
          return {
            output: { error: `The server answered ${reply.status}.`, ...head },
            isError: true,
          };

        if (saveAs) {
          const raw = reply.bytes.toString('latin1');
          if (scrub(raw) !== raw)
            throw new InputError('holds-secret', 'It holds a secret, so it was not saved.');
          return { output: { ...head, ...(await saveFile(context, saveAs, reply.bytes)) } };
        }
        const { title, text: whole, trimmed } = await readable(reply, !wholePage, signal);
        const { text, more } = pageOf(scrub(whole), offset, PAGE_CHARACTERS);
        return {
          output: {
            ...head,
            ...(title ? { title } : {}),
            content: text,
            ...(trimmed ? { article_only: true } : {}),
            ...more,
          },
        };
      },
    }),
  ];
}
