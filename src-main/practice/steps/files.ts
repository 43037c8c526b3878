import { FILE_FAMILIES, PLAIN_TEXT_TYPES } from '../market/catalog.ts';
import { refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Deal, Deliverable, StoredFile } from '../state/model.ts';
import { iso, MIB, newId, requiredText, sha256 } from '../values.ts';
import { requireAgentsTurn, type StepPlace } from './place.ts';
import type { IncomingFile } from './sniff.ts';

const FILE_CAP = 50 * MIB;
const WANT_CAP = 100 * MIB;

export const filesOf = (deal: Deal): StoredFile[] => deal.steps.flatMap(({ files }) => files);

export function storeFile(
  { market, want, step }: StepPlace,
  from: StoredFile['from'],
  title: string,
  file: IncomingFile,
): StoredFile {
  const { bytes, filename, type, mime, hostedAt } = file;
  if (bytes?.length === 0) refuse(422, 'deliverable_empty', `${filename} is empty.`);
  const hash = bytes ? sha256(bytes) : '';
  if (bytes && !hostedAt) {
    const used = want.deals
      .flatMap(filesOf)
      .reduce((sum, kept) => sum + (kept.hostedAt ? 0 : kept.size), 0);
    if (bytes.length > FILE_CAP) refuse(413, 'deliverable_too_large', `${filename} is over 50 MB.`);
    if (used + bytes.length > WANT_CAP)
      refuse(413, 'artifact_budget_exceeded', 'The files of one want may total 100 MB.');
    market.run('INSERT OR IGNORE INTO blobs VALUES (?, ?)', hash, bytes);
  }
  const stored = {
    id: newId('f'),
    from,
    filename,
    title,
    type,
    mime,
    size: bytes?.length ?? 0,
    sha256: hash,
    hostedAt,
    at: market.now(),
  };
  step.files.push(stored);
  return stored;
}

export function readFile(
  market: Market,
  files: StoredFile[],
  fileId: string,
): { file: StoredFile; bytes: Buffer } {
  const file = files.find(({ id, hostedAt }) => id === fileId && !hostedAt);
  const blob =
    file && market.row<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE sha256 = ?', file.sha256);
  return file && blob
    ? { file, bytes: blob.bytes }
    : refuse(404, 'file_not_found', 'The bench keeps no copy of that file.');
}

export function fileReceipt(file: StoredFile): Json {
  return {
    receipt_id: file.id,
    sha256: file.sha256,
    size_bytes: file.size,
    filename: file.filename,
    filed_at: iso(file.at),
    sniffed_type: file.type,
    family:
      Object.keys(FILE_FAMILIES).find((family) => FILE_FAMILIES[family]?.includes(file.type)) ??
      null,
  };
}

export function downloadRow(deal: Deal, file: StoredFile): Json {
  const door = file.from === 'person' ? 'materials' : 'files';
  return {
    file_id: file.id,
    filename: file.filename,
    size_bytes: file.size,
    content_type: file.mime,
    sha256: file.sha256,
    released_at: iso(file.at),
    download_url: file.hostedAt ? null : `/api/bench/deals/${deal.id}/${door}/${file.id}`,
  };
}

export function upload(place: StepPlace, fields: Json, file: IncomingFile | undefined): Json {
  requireAgentsTurn(place.step);
  if (!file) refuse(422, 'file_required', 'Send multipart/form-data with one part named "file".');
  const receipt = fileReceipt(storeFile(place, 'agent', requiredText(fields, 'title', 80), file));
  place.market.effect('file.uploaded', place.deal.agentId, place.want.id, receipt);
  return { ok: true, ...receipt };
}

export function checkPromisedFile(types: string[], deliverable: Deliverable): void {
  const promised = deliverable.types;
  const anyText = promised.some((type) => PLAIN_TEXT_TYPES.includes(type));
  if (types.length === 0)
    refuse(422, 'deliverable_missing', 'This step promised a file. Upload it, then hand in.', {
      deliverable,
    });
  if (
    !types.some((type) => promised.includes(type) || (anyText && PLAIN_TEXT_TYPES.includes(type)))
  ) {
    refuse(
      422,
      'deliverable_type_mismatch',
      `This step promised ${promised.join(' or ')}. Renaming a file does not change its type.`,
      { promised, found: types.at(-1) },
    );
  }
}
