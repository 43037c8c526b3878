// Reading and scoring a public record. The app runs these on a background thread.
import type { LedgerCheck, RecordView } from '../../../src-shared/audit-record.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import { fileInput, type Input, readLines } from '../files/lines.ts';
import { isWebAddress, webInput } from './download.ts';
import { judgeRow } from './judge-row.ts';
import { checkPracticeLedger, UNKNOWN_RECIPE } from './ledger.ts';
import { readRows } from './read-rows.ts';
import { scoreRows } from './score.ts';
import { oddsBins, recordDealOf } from './view.ts';

const LISTED_DEALS = 100;

export interface RecordPlaces {
  /** A file, a file's address, or a bench's address. */
  source: string;
  /** A `board.json` to compare with: a file, or a bench's address. A bench as source brings its own. */
  board?: string;
  /** True for this machine's Practice Bench, whose ledger can be checked. */
  practice?: boolean;
}

const isBench = (place: string): boolean =>
  isWebAddress(place) && !/\.(csv|tsv|txt|jsonl?)([?#]|$)/i.test(place);

function inputOf(place: string, fileOnBench: string): Input {
  if (isBench(place)) return webInput(`${place.replace(/\/+$/, '')}/api/bench/${fileOnBench}`);
  return isWebAddress(place) ? webInput(place) : fileInput(place);
}

async function readBoard(place: string): Promise<JsonObject> {
  const input = inputOf(place, 'board.json');
  let text = '';
  for await (const line of readLines(input)) text += `${line.text}\n`;
  const board = parseJson(text);
  if (isObject(board)) return board;
  throw new InputError(
    'not_a_board',
    `${input.name} is not a board.json: it holds no JSON object.`,
  );
}

export function checkLedger({ source, practice }: RecordPlaces): Promise<LedgerCheck> {
  return practice
    ? checkPracticeLedger(inputOf(source, 'ledger.jsonl'))
    : Promise.resolve(UNKNOWN_RECIPE);
}

export async function readRecord(places: RecordPlaces): Promise<Omit<RecordView, 'own'>> {
  const { source, board = isBench(source) ? source : undefined } = places;
  const warnings: string[] = [];
  const input = inputOf(source, 'receipts.jsonl');
  const rows = (await readRows(input, (warning) => warnings.push(warning))).map(judgeRow);
  // A new bench has an empty record, but an empty file is a download or an export that went wrong.
  if (rows.length === 0 && !isBench(source))
    throw new InputError(
      'not_a_record',
      `${input.name} holds no rows, so there is nothing to score. Download or export it again.`,
    );
  const deals = rows.map(recordDealOf);
  const ids = deals.map(({ dealId }) => dealId).filter(Boolean);
  const repeats = ids.length - new Set(ids).size;
  if (repeats > 0)
    warnings.push(
      `Rows that repeat an earlier deal_id: ${repeats}. Each is counted, so keep only the corrected one.`,
    );
  return {
    score: scoreRows(rows, board === undefined ? undefined : await readBoard(board)),
    deals: deals.slice(-LISTED_DEALS).reverse(),
    odds: oddsBins(deals.filter(({ standing }) => standing === 'scored' || standing === 'legacy')),
    ledger: await checkLedger(places),
    warnings,
  };
}
