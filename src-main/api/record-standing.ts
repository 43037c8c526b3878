// Where this home's agents stand on the public record.
import {
  PUBLIC_RECORD_URL,
  type ReceiptCheck,
  type RecordSource,
  type RecordView,
} from '../../src-shared/audit-record.ts';
import { DEFAULT_BENCH_URL } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { inBackground, judgeRow, UNKNOWN_RECIPE } from '../audit/index.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { nameOf } from '../core/name.ts';
import type { JobOptions } from '../audit/audit.ts';
import type { Harness } from '../host/harness.ts';

const PRACTICE = 'practice';

/** The agents' API and the public record have different hosts on the real bench. */
function sourceOf(agent: AgentCore): string | undefined {
  const { connected, practice, base_url } = agent.config().toll_bench;
  if (!connected) return undefined;
  if (practice) return PRACTICE;
  return base_url === DEFAULT_BENCH_URL ? PUBLIC_RECORD_URL : base_url;
}

async function openAgents(harness: Harness): Promise<AgentCore[]> {
  const opened = await Promise.allSettled(
    harness.registry.list().map(({ id }) => harness.agent(id)),
  );
  return opened.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
}

/** Those with agents first. Listing them fetches nothing. */
export async function recordSources(harness: Harness): Promise<RecordSource[]> {
  const agents = await openAgents(harness);
  const labels = new Map([
    [PUBLIC_RECORD_URL, 'Toll Bench'],
    [PRACTICE, 'Practice Bench'],
  ]);
  const ids = new Set([...labels.keys(), ...agents.flatMap((agent) => sourceOf(agent) ?? [])]);
  return [...ids]
    .map((id) => ({
      id,
      label: labels.get(id) ?? new URL(id).host,
      agents: agents
        .filter((agent) => sourceOf(agent) === id)
        .map((agent) => ({ id: agent.id, name: nameOf(agent) })),
    }))
    .sort((a, b) => Number(b.agents.length > 0) - Number(a.agents.length > 0));
}

async function ownFigures(
  harness: Harness,
  sourceId: string,
  job?: JobOptions,
): Promise<RecordView['own']> {
  const agents = (await openAgents(harness))
    .filter((agent) => sourceOf(agent) === sourceId)
    .map((agent) => ({ name: nameOf(agent), dataDirectory: agent.dataDirectory }));
  return agents.length === 0 ? [] : inBackground('audit', 'ownRecords', { agents }, job);
}

export async function viewRecord(
  harness: Harness,
  sourceId: string,
  job?: JobOptions,
): Promise<RecordView> {
  if (!(await recordSources(harness)).some(({ id }) => id === sourceId))
    throw new InputError(
      'unknown_bench',
      'No agent here works on that bench any more. Choose another.',
    );
  const practice = sourceId === PRACTICE;
  const source = practice ? await harness.machine.practice.url() : sourceId;
  const record = await inBackground('audit', 'readRecord', { source, practice }, job);
  return { ...record, own: await ownFigures(harness, sourceId, job) };
}

export async function viewRecordFile(
  harness: Harness,
  path: string,
  job?: JobOptions,
): Promise<RecordView> {
  const record = await inBackground('audit', 'readRecord', { source: path }, job);
  return { ...record, own: await ownFigures(harness, PUBLIC_RECORD_URL, job) };
}

/** Checks a deal's stored receipt by the scoring rules. Null while it has none. */
export async function checkReceipt(
  agent: AgentCore,
  want: string,
  round: number | null,
): Promise<ReceiptCheck | null> {
  const [receipt] = agent.store.journal.read({
    want,
    round: round ?? undefined,
    kinds: ['deal.receipt'],
    newestFirst: true,
    limit: 1,
  });
  if (!receipt) return null;
  const { errors, standing } = judgeRow(receipt.payload.row);
  const ledger =
    sourceOf(agent) === PRACTICE
      ? await inBackground('audit', 'checkLedger', {
          source: await agent.machine.practice.url(),
          practice: true,
        })
      : UNKNOWN_RECIPE;
  return { errors, standing, ledger };
}
