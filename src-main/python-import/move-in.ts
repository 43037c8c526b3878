import { existsSync } from 'node:fs';
import { cp, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, suspends } from '../../src-shared/failure.ts';
import { isObject, parseJson, type JsonObject } from '../../src-shared/json.ts';
import type { ImportReport } from '../../src-shared/onboarding.ts';
import { firstText } from '../bench/replies.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { importMarketState, type MarketImport } from '../market/deals/market-import.ts';
import { HistoryImport } from './history.ts';
import { readOldDatabase, type OldDatabase } from './old-database.ts';
import { oldCursor, oldGuardReason, oldGuardState, oldReview } from './old-rows.ts';
import type { PythonFile } from '../config/python-files.ts';
import { collectInSlices } from './slices.ts';

const ROWS_PER_HANDOVER = 100;

interface Destination {
  agent: AgentCore;
  signal?: AbortSignal;
}

/** Reads each file and writes none. What an earlier import brought in is passed over. */
export async function moveIn(files: PythonFile[], to: Destination): Promise<ImportReport> {
  const report: ImportReport = {
    counts: {
      runs: 0,
      events: 0,
      checkpoints: 0,
      knowledge: 0,
      timers: 0,
      reviewedWants: 0,
      guardedWork: 0,
      itemCursor: 0,
      unsentAnswers: 0,
    },
    problems: [],
  };
  for (const file of files) {
    try {
      await IMPORTERS[file.kind](file, to, report);
    } catch (error) {
      to.signal?.throwIfAborted();
      if (suspends(error)) throw error;
      report.problems.push(`${file.path} could not be read (${messageOf(error)}).`);
    }
  }
  return report;
}

type Importer = (file: PythonFile, to: Destination, report: ImportReport) => Promise<void>;

const IMPORTERS: Record<PythonFile['kind'], Importer> = {
  async history({ path, agentId }, to, { counts, problems }) {
    const { store, dataDirectory } = to.agent;
    const namespace = to.agent.config().runtime.knowledge_namespace;
    await readOldDatabase(path, problems, async (database) => {
      await new HistoryImport(store, counts, {
        namespaceFor: (name) => (name === agentId ? (namespace ?? name) : name),
        signal: to.signal,
      }).from(database);
      const states = await guardStates(database, to.signal);
      counts.guardedWork += await once(to, states, (loopGuard) => ({ loopGuard }));
    });
    const artifacts = join(dirname(path), 'artifacts');
    if (dirname(path) !== dataDirectory && existsSync(artifacts)) {
      await cp(artifacts, join(dataDirectory, 'artifacts'), { recursive: true, force: false });
    }
  },

  fleet: ({ path, agentId }, to, { counts, problems }) =>
    readOldDatabase(path, problems, async (database) => {
      const reviews = (
        await collectInSlices(database.rows('market_target_reviews', oldReview), to.signal)
      )
        .filter((row) => row.agent_id === agentId)
        .map((row) => ({ want: row.target_id, round: row.target_round }));
      counts.reviewedWants += await once(to, reviews, (reviewed) => ({ reviewed }));
    }),

  async cursor({ path }, to, { counts }) {
    const { after = null, done } = oldCursor.parse(await readObject(path));
    counts.itemCursor += await once(to, [{ after, done }], ([itemCursor]) => ({ itemCursor }));
  },

  async answer({ path }, to, { counts }) {
    const answer = unsentAnswer(basename(path, '.json'), await readObject(path));
    counts.unsentAnswers += await once(to, [answer], (unsentAnswers) => ({ unsentAnswers }));
  },
};

/** Hands the worker only rows that it never had, so that a reset or a sent answer stays so. */
async function once<Row>(
  { agent, signal }: Destination,
  rows: readonly Row[],
  asState: (rows: Row[]) => MarketImport,
): Promise<number> {
  const { store } = agent;
  const keyOf = (row: Row): string => `import.row.${sha256(JSON.stringify(row)).slice(0, 24)}`;
  let count = 0;
  for (let start = 0; start < rows.length; start += ROWS_PER_HANDOVER) {
    const part = rows.slice(start, start + ROWS_PER_HANDOVER);
    const fresh = part.filter((row) => !store.state.get(keyOf(row)));
    if (fresh.length > 0) await importMarketState(agent, asState(fresh));
    store.database.transaction(() => fresh.forEach((row) => store.state.set(keyOf(row), true)));
    count += fresh.length;
    await nextTurn();
    signal?.throwIfAborted();
  }
  return count;
}

async function guardStates(
  database: OldDatabase,
  signal: AbortSignal | undefined,
): Promise<NonNullable<MarketImport['loopGuard']>> {
  const reasons = new Map<string, string | undefined>();
  for (const row of await collectInSlices(
    database.rows('loop_guard_reasons', oldGuardReason),
    signal,
  )) {
    reasons.set(`${row.work_key} ${row.fingerprint}`, row.reason ?? undefined);
  }
  const rows = await collectInSlices(database.rows('loop_guard', oldGuardState), signal);
  return rows.map((row) => ({
    workKey: row.work_key,
    fingerprint: row.fingerprint,
    attempts: row.attempts,
    lastAttemptAt: row.last_attempt_at,
    reason:
      reasons.get(`${row.work_key} ${row.fingerprint}`) ??
      reasons.get(`${row.work_key}#refused ${row.fingerprint}`),
  }));
}

/** The file holds the answer beside its key, or else is the answer itself. */
function unsentAnswer(
  itemId: string,
  file: JsonObject,
): NonNullable<MarketImport['unsentAnswers']>[number] {
  const body = [file.answer, file.body, file.payload].find(isObject);
  if (!body) return { itemId, body: file };
  return {
    itemId: firstText(file.item_id, file.id) ?? itemId,
    key: firstText(file.key, file.idempotency_key),
    body,
  };
}

async function readObject(path: string): Promise<JsonObject> {
  const value = parseJson(await readFile(path, 'utf8'));
  if (isObject(value)) return value;
  throw new Error('it is not a JSON object');
}
