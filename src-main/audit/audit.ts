// An agent's proof, tables and figures. Each long read has a thread of its own, which cancelling ends.
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Evaluation } from '../../src-shared/audit-evaluation.ts';
import type { CsvTable, DealExport, DealReport, Verification } from '../../src-shared/audit.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { ReportProgress } from '../../src-shared/timeline.ts';
import { partialPathOf } from './files/write-lines.ts';
import type { DealRequest } from './proof/deal-report.ts';
import { DealBook } from '../market/index.ts';
import { isoTime } from '../system/clock.ts';
import { JOURNAL_FILE } from '../store/agent-store.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { nameOf } from '../core/name.ts';
import { inBackground } from './background/background.ts';
import { dataDirectoryOf, loadAgentConfig, resolveConfigPath } from '../config/load.ts';
import { discard } from '../system/discard.ts';

const DAY_MS = 86_400_000;
const RUNS_TO_SUGGEST = 3;

export interface JobOptions {
  signal?: AbortSignal;
  onProgress?: ReportProgress;
}

export type DealChoice = Pick<DealRequest, 'want' | 'round' | 'disclosure'>;

export function verifyAgent(
  { dataDirectory }: Pick<AgentCore, 'dataDirectory'>,
  job?: JobOptions,
): Promise<Verification> {
  return inBackground('audit', 'verifyJournal', { dataDirectory }, job);
}

export function verifyExport(path: string, job?: JobOptions): Promise<Verification> {
  return inBackground('audit', 'verifyFile', { path }, job);
}

function looksLikeSettings(path: string): boolean {
  if (/\.ya?ml$/i.test(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return true;
  if (!existsSync(path)) return false;
  const file = openSync(path, 'r');
  const opening = Buffer.alloc(4096);
  readSync(file, opening);
  closeSync(file);
  return /^version *:/m.test(opening.toString());
}

/** Checks an agent's journal or an exported deal, whichever is named. It writes no event. */
export async function verifyPath(named: string): Promise<Verification> {
  const path = resolveConfigPath(named);
  if (!looksLikeSettings(path)) return verifyExport(path);
  const dataDirectory = dataDirectoryOf(path, loadAgentConfig(path));
  if (!existsSync(join(dataDirectory, JOURNAL_FILE)))
    throw new InputError(
      'no_journal',
      `There is no journal in ${dataDirectory}. The agent has not run yet, or its record was removed.`,
    );
  return verifyAgent({ dataDirectory });
}

/** The deal with this id, or this want's or proposal's. Without a round, a want's newest. */
export function findDeal(
  { store }: AgentCore,
  id: string,
  round?: number,
): Omit<DealChoice, 'disclosure'> {
  const book = new DealBook(store);
  const known = book.find(id);
  const [event] = store.journal.read({
    want: known?.want ?? id,
    round: round ?? known?.round,
    newestFirst: true,
    limit: 1,
  });
  if (event?.want) return { want: event.want, round: event.round };
  const which = round === undefined ? id : `${id} in round ${round}`;
  throw new InputError(
    'unknown_deal',
    `This agent has no deal or want ${which}. "toll-harness export deals" lists their ids.`,
  );
}

function requestOf(agent: AgentCore, choice: DealChoice): DealRequest {
  return { ...choice, agent: nameOf(agent), exportedAt: isoTime(agent.clock.now()) };
}

export function previewDeal(agent: AgentCore, choice: DealChoice): Promise<DealReport> {
  return inBackground('audit', 'previewDeal', {
    dataDirectory: agent.dataDirectory,
    request: requestOf(agent, choice),
  });
}

/** A bench chooses a want's id, so only its plainest characters go into a file's name. */
export function dealFileName({ want, round }: Omit<DealChoice, 'disclosure'>): string {
  const name = want.replace(/[^\w-]/g, '').slice(0, 8);
  return `deal-${name}${round !== null && round > 1 ? `-round-${round}` : ''}.html`;
}

/** A thread that is ended half-way cannot tidy up after itself. */
async function leavingNoScraps<Result>(paths: string[], work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    await Promise.all(paths.map(partialPathOf).map(discard));
    throw error;
  }
}

export function dealExportPaths(path: string): { report: string; proof: string } {
  const stem = path.replace(/(\.html?|(\.proof)?\.jsonl)$/i, '');
  return { report: `${stem}.html`, proof: `${stem}.proof.jsonl` };
}

/** Writes `NAME.html`, and `NAME.proof.jsonl` beside it: the whole chain, or the deal's own span of it. */
export function exportDeal(
  agent: AgentCore,
  { span, ...choice }: DealChoice & { span?: boolean },
  path: string,
  job?: JobOptions,
): Promise<DealExport> {
  const paths = dealExportPaths(path);
  const args = {
    dataDirectory: agent.dataDirectory,
    request: requestOf(agent, choice),
    paths,
    span,
  };
  return leavingNoScraps(Object.values(paths), inBackground('audit', 'exportDeal', args, job));
}

export function exportTable(
  { dataDirectory }: AgentCore,
  table: CsvTable,
  path: string,
): Promise<void> {
  return leavingNoScraps(
    [path],
    inBackground('audit', 'exportTable', { dataDirectory, table, path }),
  );
}

/** Throws for a run that the agent does not have, and names its newest ones. */
export function requireRun({ store }: AgentCore, run: string): void {
  if (store.journal.read({ run, limit: 1 }).length > 0) return;
  const newest = store.runs.list({ limit: RUNS_TO_SUGGEST }).map(({ id }) => id);
  const hint = newest.length > 0 ? `Its newest are ${newest.join(', ')}.` : 'It has not run yet.';
  throw new InputError('unknown_run', `This agent has no run ${run}. ${hint}`);
}

export async function exportTrace(agent: AgentCore, run: string, path: string): Promise<void> {
  requireRun(agent, run);
  return inBackground('audit', 'exportTrace', { dataDirectory: agent.dataDirectory, run, path });
}

export async function replaySteps(agent: AgentCore, run: string): Promise<number[]> {
  requireRun(agent, run);
  return inBackground('audit', 'stepsOfRun', { dataDirectory: agent.dataDirectory, run });
}

export async function evaluateAgent(
  agent: AgentCore,
  { run, days }: { run?: string; days?: number },
  job?: JobOptions,
): Promise<Evaluation> {
  if (run !== undefined) requireRun(agent, run);
  const since =
    days === undefined ? undefined : isoTime(Math.max(0, agent.clock.now() - days * DAY_MS));
  return inBackground(
    'audit',
    'evaluate',
    { dataDirectory: agent.dataDirectory, scope: { run, since } },
    job,
  );
}
