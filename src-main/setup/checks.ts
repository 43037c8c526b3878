import { benchKindOf } from '../../src-shared/config.ts';
import { messageOf } from '../../src-shared/failure.ts';
import type { SetupOutcome, SetupState, Tick, Ticks } from '../../src-shared/onboarding.ts';
import { handshake, owesTerms, type Me } from '../bench/identity.ts';
import { resultTools } from '../capabilities/result.ts';
import { stateTools } from '../capabilities/state.ts';
import { CANARY_PASSED, runCanary } from './canary.ts';
import { TOKEN_REFUSED, isTokenFault } from './given-token.ts';
import { readSetupRecord, updateSetupRecord } from './record.ts';
import { newRunId } from '../runtime/runtime.ts';
import type { Agent } from '../host/agent.ts';
import { openBench } from '../market/account/market-bench.ts';
import { finishMailbox } from '../market/account/mailbox-check.ts';

export interface SetupProgress {
  /** Told each time a tick changes. */
  onProgress?(state: SetupState): void;
  signal?: AbortSignal;
}

/** Handshake, canary and mailbox. One that fails does not hold up the others. */
export async function runChecks(
  agent: Agent,
  { onProgress, signal }: SetupProgress,
): Promise<SetupState> {
  const pending: Tick = { state: 'pending', detail: '' };
  const ticks: Ticks = { handshake: pending, canary: pending, mailbox: pending };
  const standalone: Tick = { state: 'skipped', detail: 'A standalone agent contacts no bench.' };
  const onBench = agent.config().toll_bench.connected;
  let me: Me | undefined;
  let tokenRefused = false;

  async function check(name: keyof Ticks, work: () => Promise<Tick> | Tick): Promise<void> {
    ticks[name] = { state: 'running', detail: '' };
    onProgress?.({ step: 'checking', ...outcomeOf(agent, ticks, me) });
    try {
      ticks[name] = await work();
    } catch (error) {
      tokenRefused ||= isTokenFault(error);
      ticks[name] = { state: 'failed', detail: messageOf(error) };
    }
    signal?.throwIfAborted();
  }

  await check('handshake', async () => {
    if (!onBench) return standalone;
    const result = await handshake(openBench(agent), signal);
    me = result.me;
    return result.ok
      ? { state: 'ok', detail: 'The bench can reach this agent.' }
      : { state: 'failed', detail: 'The bench does not yet count this agent as reachable.' };
  });
  if (tokenRefused) return { step: 'token', configPath: agent.configPath, message: TOKEN_REFUSED };
  await check('canary', () => canary(agent, signal));
  await check('mailbox', () => {
    if (!onBench) return standalone;
    return me
      ? finishMailbox(agent, signal, me)
      : { state: 'waiting', detail: 'It follows the handshake.' };
  });

  const ok = ticks.handshake.state !== 'failed' && ticks.canary.state === 'ok';
  if (ok) finish(agent);
  const status = agent.config().toll_bench.status ?? 'DISCONNECTED';
  return { step: 'ready', ok, status, ...outcomeOf(agent, ticks, me) };
}

async function canary(agent: Agent, signal?: AbortSignal): Promise<Tick> {
  if (readSetupRecord(agent.dataDirectory)?.canaryPassed) return CANARY_PASSED;
  const tools = [...stateTools, ...resultTools];
  const id = newRunId();
  const tick = await agent.asRunner(async () => {
    const outcome = await runCanary(agent.runner, tools, { id, signal });
    // Nothing resumes a test run: the next try starts afresh.
    if (agent.store.runs.get(id)?.status === 'running') agent.runner.abandon(id, outcome.detail);
    return outcome;
  });
  if (tick.state === 'ok') updateSetupRecord(agent.dataDirectory, { canaryPassed: true });
  return tick;
}

function finish(agent: Agent): void {
  if (readSetupRecord(agent.dataDirectory)?.finished !== false) return;
  const { connected, registry_no: registryNo } = agent.config().toll_bench;
  const payload = connected
    ? { milestone: 'registered', summary: `Joined the bench as ${registryNo ?? 'a new agent'}` }
    : { milestone: 'created', summary: 'Set up as a standalone agent' };
  agent.store.journal.append({ kind: 'agent.milestone', payload });
  updateSetupRecord(agent.dataDirectory, { finished: true });
}

function outcomeOf(agent: Agent, ticks: Ticks, me: Me | undefined): SetupOutcome {
  const config = agent.config();
  const secretsIn = agent.secrets.location;
  return {
    configPath: agent.configPath,
    agentId: agent.id,
    name: agent.summary().name,
    bench: benchKindOf(config),
    registryNo: config.toll_bench.registry_no ?? null,
    ticks: { ...ticks },
    secretsIn,
    secretsNote:
      secretsIn === 'keychain'
        ? "Its secrets are in this computer's keychain."
        : `Its secrets are not in a keychain but in files that only you can read, under ${agent.dataDirectory}.`,
    dayCapUsd: config.controls.spend.day_usd ?? null,
    dealCapUsd: config.controls.spend.deal_usd ?? null,
    termsOwed: me !== undefined && owesTerms(me),
  };
}
