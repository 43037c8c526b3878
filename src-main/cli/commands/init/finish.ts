import { messageOf } from '../../../../src-shared/failure.ts';
import type { SetupState, Tick } from '../../../../src-shared/onboarding.ts';
import { type Agent, checkUpdates } from '../../../api/operations/agents.ts';
import { applyChanges } from '../../../api/operations/settings.ts';
import {
  agentService,
  canRunServices,
  pythonWatcherOf,
  startService,
} from '../../../api/operations/service.ts';
import { EXIT, printError, printNote, report, wantsJson } from '../../output.ts';
import { askYes, canAsk, tell } from '../../prompts.ts';
import type { InitFlags } from './flags.ts';
import { logged } from '../../../system/log.ts';

type Ready = Extract<SetupState, { step: 'ready' }>;

interface WorkerOutcome {
  installed: boolean;
  running: boolean;
  notes: string[];
}

const MARKS: Partial<Record<Tick['state'], string>> = { ok: '✓', failed: '✗', waiting: '…' };

/** The terms, the background service and the result, once the agent has been through its checks. */
export async function finishInit(
  agent: Agent,
  ready: Ready,
  flags: InitFlags,
  signal: AbortSignal,
): Promise<void> {
  const termsOwed = ready.termsOwed && !(await offerTerms(agent, flags));
  const worker = await setUpWorker(agent, ready, flags);
  const updates = await checkUpdates(agent.machine, agent, { signal }).catch(
    logged('Checking for updates'),
  );
  if (updates?.notices.length) printNote(...updates.notices);

  const ok = ready.ok && worker.installed === worker.running;
  const { ticks } = ready;
  const next = nextSteps(ready, worker, termsOwed);
  const result = {
    ok,
    status: ready.status,
    config: ready.configPath,
    agent_id: ready.agentId,
    name: ready.name,
    bench: ready.bench,
    maker_id: agent.config().toll_bench.maker_id ?? null,
    registry_no: ready.registryNo,
    checks: ticks,
    secrets: ready.secretsIn,
    secrets_note: ready.secretsNote,
    day_cap_usd: ready.dayCapUsd,
    deal_cap_usd: ready.dealCapUsd,
    terms_owed: termsOwed,
    worker,
    next,
  };
  report(wantsJson(flags), result, () => [
    `${ready.name}${ready.registryNo ? ` (${ready.registryNo})` : ''} ${ok ? 'is ready' : 'is set up, but not working yet'}.`,
    ...Object.values(ticks).flatMap(({ state, detail }) =>
      MARKS[state] ? `  ${MARKS[state]} ${detail}` : [],
    ),
    ready.secretsNote,
    ready.dayCapUsd === null
      ? 'It has no daily cap.'
      : `It pauses after spending $${ready.dayCapUsd} in a day.`,
    ...(ready.dealCapUsd === null
      ? []
      : [`A deal waits for you once it has cost $${ready.dealCapUsd}.`]),
    ...worker.notes,
    ...next,
  ]);
  if (ok) return;
  const fault = Object.values(ticks).find(({ state }) => state === 'failed')?.detail;
  printError(fault ?? 'The background service is installed and not running.');
  process.exitCode = EXIT.error;
}

/** `--yes` is about the registration, so it never stands in for a yes to the terms. */
async function offerTerms(agent: Agent, flags: InitFlags): Promise<boolean> {
  if (!flags.acceptTerms && (!canAsk() || flags.yes)) return false;
  const terms = await agent.market.terms();
  if (!flags.acceptTerms) {
    tell([terms.title, ...terms.paragraphs].join('\n\n'));
    if (!(await askYes(`Accept these terms (version ${terms.version})?`))) return false;
  }
  const how = flags.acceptTerms
    ? 'owner ran init --accept-terms'
    : 'owner answered yes during init';
  await agent.market.acceptTerms(terms.version, how);
  return true;
}

async function setUpWorker(agent: Agent, ready: Ready, flags: InitFlags): Promise<WorkerOutcome> {
  const none = (...notes: string[]): WorkerOutcome => ({ installed: false, running: false, notes });
  const { machine, configPath } = agent;
  const service = agentService(machine, configPath);
  if (service?.isInstalled()) return service.status();
  if (ready.bench !== 'live') return none();
  if (flags.worker === false && !flags.resume) applyChanges(agent, { worker: { enabled: false } });
  const wanted = flags.worker !== false && agent.config().worker.enabled;
  if (!wanted || !ready.ok || agent.summary().runner === 'elsewhere') return none();
  if (await pythonWatcherOf(machine, configPath)) {
    return none('The Python harness runs this agent, so no service was installed.');
  }
  if (!service || !(await canRunServices(machine))) {
    return none('This system runs no user services, so none was installed.');
  }
  const question = 'Start it now as a background service, so that it bids and works for real?';
  if (canAsk() && !flags.yes && !(await askYes(question))) return none();
  try {
    return await startService(agent, service);
  } catch (error) {
    return none(`No service was installed. ${messageOf(error)}`);
  }
}

function nextSteps(
  { configPath, ok, bench, ticks }: Ready,
  worker: WorkerOutcome,
  termsOwed: boolean,
): string[] {
  const run = (purpose: string, command: string, rest = ''): string =>
    `${purpose}: toll-harness ${command} "${configPath}"${rest}`;
  if (!ok) return [run('Once that is mended', 'init', ' --resume')];
  if (bench === 'standalone') return [run('Give it a goal', 'run', ' --goal "…"')];
  return [
    ...(termsOwed ? [run("Read and accept the bench's terms", 'terms accept')] : []),
    ...(ticks.mailbox.state === 'waiting'
      ? [run('Once the email is confirmed', 'init', ' --resume')]
      : []),
    worker.running ? run('See what it is doing', 'status') : run('Let it work', 'market watch'),
  ];
}
