import { basename, dirname } from 'node:path';
import { messageOf } from '../../src-shared/failure.ts';
import type {
  Difference,
  ImportCounts,
  ImportPreview,
  ImportReport,
} from '../../src-shared/onboarding.ts';
import { resolveConfigPath, settingsOf } from '../config/load.ts';
import { readConfigSource } from '../config/source.ts';
import { listDifferences, programsNamedBy } from './differences.ts';
import { findPythonFiles, mayBePythonAgent, type PythonFile } from '../config/python-files.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Machine } from '../core/machine.ts';
import { learnStoredSecrets } from '../core/secrets.ts';
import { logged } from '../system/log.ts';

const STAMPS = 'import.stamps';
const UNANNOUNCED = 'import.unannounced';

const COUNTED: Record<keyof ImportCounts, string> = {
  runs: 'runs',
  events: 'events',
  checkpoints: 'checkpoints',
  knowledge: 'knowledge',
  timers: 'timers',
  reviewedWants: 'reviewed wants',
  guardedWork: 'loop-guard states',
  itemCursor: 'item cursor',
  unsentAnswers: 'unsent answers',
};

export async function previewImport(
  machine: Machine,
  fileOrFolder: string,
): Promise<ImportPreview> {
  const configPath = resolveConfigPath(fileOrFolder);
  const source = readConfigSource(configPath);
  const config = settingsOf(source);
  const { pythonWatcherOf } = await import('../service/index.ts');
  const fromPython = mayBePythonAgent(config);
  return {
    configPath,
    name: config.agent?.name ?? basename(dirname(configPath)),
    fromPython,
    differences: fromPython ? listDifferences(source, config, machine.env) : [],
    programs: programsNamedBy(config),
    pythonWatcher: (await pythonWatcherOf(machine, configPath)) ?? null,
    secretsIn: config.secrets.provider === 'keychain' ? 'keychain' : 'owner-only-file',
  };
}

/** Brings in whatever Python wrote since the last time. A fault becomes a notice. */
export async function importOnFirstUse(core: AgentCore): Promise<void> {
  try {
    const stamps = core.store.state.get<Record<string, string>>(STAMPS);
    const files = findPythonFiles(core.configPath, core.config());
    const changed = files.filter(({ path, stamp }) => stamps?.[path] !== stamp);
    const isNew = stamps === undefined && core.config().version === 2;
    if (changed.length > 0 || isNew) await importFiles(core, changed);
  } catch (error) {
    core.store.inbox.raise({
      key: 'import.failed',
      kind: 'setup',
      title: 'The Python history was not brought in',
      body: `${messageOf(error)} It is tried again each time the agent is opened.`,
      needsOwner: true,
    });
  }
}

/** Reads every Python file again. The report includes what opening the agent just brought in. */
export async function importFromPython(
  core: AgentCore,
  signal?: AbortSignal,
): Promise<ImportReport> {
  await importFiles(core, findPythonFiles(core.configPath, core.config()), signal);
  return takeImportNews(core)?.report ?? (await importFiles(core, []));
}

/** What the last import did, once, for a terminal to show. */
export function takeImportNews(
  core: AgentCore,
): { report: ImportReport; lines: string[] } | undefined {
  const news = core.store.state.get<{ report: ImportReport; lines: string[] }>(UNANNOUNCED);
  if (news) core.store.state.set(UNANNOUNCED, undefined);
  return news;
}

export function describeCounts(counts: ImportCounts): string {
  const parts = Object.entries(COUNTED)
    .map(([name, words]) => [words, counts[name as keyof ImportCounts]] as const)
    .filter(([, count]) => count > 0)
    .map(([words, count]) => `${words}: ${count}`);
  if (parts.length === 0) return 'The Python harness has no new history to bring in.';
  return `Brought in from the Python harness (${parts.join(', ')}). Its files are unchanged.`;
}

export function describeDifference({ key, fate, note }: Difference): string {
  return `${key} ${fate === 'ignored' ? 'is ignored' : 'works differently'}: ${note}`;
}

async function importFiles(
  core: AgentCore,
  files: PythonFile[],
  signal?: AbortSignal,
): Promise<ImportReport> {
  const { moveIn } = await import('./move-in.ts');
  // Python logged some secrets in the clear, and the journal can never be corrected.
  await learnStoredSecrets(core.secrets).catch(logged('Reading the stored secrets'));
  const report = await moveIn(files, { agent: core, signal });
  core.store.database.transaction(() => record(core, files, report));
  return report;
}

function record(core: AgentCore, files: PythonFile[], report: ImportReport): void {
  const { state, inbox, journal } = core.store;
  const before = state.get<Record<string, string>>(STAMPS);
  const stamps = Object.fromEntries(files.map(({ path, stamp }) => [path, stamp]));
  state.set(STAMPS, { ...before, ...stamps });
  inbox.clear('import.failed');

  const broughtIn = Object.values(report.counts).some((count) => count > 0);
  const summary = describeCounts(report.counts);
  if (broughtIn) {
    const payload = { milestone: 'imported', summary, detail: { ...report } };
    journal.append({ kind: 'agent.milestone', payload });
  }
  const hasNews = broughtIn || report.problems.length > 0;
  const isTakeover = !before && (hasNews || core.config().version === 2);
  if (!isTakeover && !hasNews) return;
  const differences = isTakeover
    ? listDifferences(readConfigSource(core.configPath), core.config(), core.machine.env)
    : [];
  const lines = [summary, ...report.problems, ...differences.map(describeDifference)];
  if (!state.get(UNANNOUNCED) || broughtIn) state.set(UNANNOUNCED, { report, lines });
  if (!isTakeover && report.problems.length === 0) return;
  inbox.raise({
    key: isTakeover ? 'import.done' : 'import.problems',
    kind: 'setup',
    title: 'Moved in from the Python harness',
    body: lines.join('\n'),
    needsOwner: false,
  });
}
