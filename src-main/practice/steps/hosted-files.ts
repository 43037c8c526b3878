import { fetchThrough } from '../../system/network/fetch.ts';
import { refuse, type Json } from '../refusal.ts';
import type { PracticeSettings } from '../settings.ts';
import { isWebAddress, MIB, textOf } from '../values.ts';
import { extensionOf, sniff, type IncomingFile } from './sniff.ts';

const HOSTED_CAP = 200 * MIB;

async function download(url: URL): Promise<Buffer | null> {
  const response = await fetchThrough()(url, {
    redirect: 'error',
    signal: AbortSignal.timeout(20_000),
  });
  if (!response.ok) throw new Error(`status ${response.status}`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > HOSTED_CAP) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The file behind an outcome's `file_url`. A model chose that address, so by default it is not fetched. */
export async function hostedFile(
  settings: PracticeSettings,
  outcome: Json,
): Promise<IncomingFile[]> {
  if (outcome.file_url == null) return [];
  if (!isWebAddress(outcome.file_url))
    refuse(422, 'deliverable_unfetchable', 'file_url must be an http(s) address.');
  const url = new URL(outcome.file_url);
  const filename = textOf(outcome.filename) || url.pathname.split('/').at(-1) || 'file';
  if (settings.fetchHosted === 'none') {
    return [
      {
        filename,
        type: extensionOf(filename),
        mime: 'application/octet-stream',
        bytes: null,
        hostedAt: url.href,
      },
    ];
  }
  if (!['127.0.0.1', 'localhost', '[::1]'].includes(url.hostname))
    refuse(422, 'deliverable_unfetchable', 'This bench fetches files from this computer only.');
  const bytes = await download(url).catch(() =>
    refuse(422, 'deliverable_unfetchable', 'The file could not be fetched from file_url.'),
  );
  if (!bytes) refuse(422, 'deliverable_too_large', 'A hosted file may be 200 MB at most.');
  return [{ ...(await sniff(filename, bytes)), hostedAt: url.href }];
}
