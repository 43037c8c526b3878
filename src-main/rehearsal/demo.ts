import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import {
  lastChecks,
  type NewWant,
  newWantSchema,
  type PracticeCheck,
} from '../../src-shared/practice.ts';
import { CONFIG_FILE, loadAgentConfig } from '../config/load.ts';
import { agentIdOf } from '../core/secrets.ts';
import { exerciseWant } from '../practice/index.ts';
import type { Agent } from '../host/agent.ts';
import { verifyAgent } from '../audit/audit.ts';
import { saveHandedIn } from './exercises.ts';
import { Harness } from '../host/harness.ts';
import { createPracticeAgent } from '../setup/index.ts';
import { discard } from '../system/discard.ts';

const DEMO_FOLDER = join('agents', 'practice-demo');
const WATCHABLE_PAUSE_MS = 1000;

export interface DemoOptions {
  /** The want's words. Without them, the price-list exercise. */
  want?: string;
  /** The scripted person's pause before each move. */
  personDelayMs?: number;
}

export interface TerminalDemoOptions extends DemoOptions {
  signal?: AbortSignal;
  /** A folder to keep the handed-in files in. */
  save?: string;
  /** Told of each event of the deal as it is recorded. */
  onEvent?(event: JournalEvent): void;
}

export interface DemoResult {
  want: string;
  /** The deal's row of the Practice Bench's public record. */
  receipt: JsonObject;
  /** The calls that the deal cost. */
  model_calls: number;
  chain_ok: boolean;
  events: number;
  /** Empty for a want of the owner's own, which has none. */
  checks: PracticeCheck[];
  saved: string[];
  /** Why a tool failed, as when this machine has nothing to draw a page with. */
  tool_errors: string[];
}

function wantOf({ want, personDelayMs = WATCHABLE_PAUSE_MS }: DemoOptions): NewWant {
  const words = want === undefined ? exerciseWant('price-list') : { text: want };
  // On a machine that cannot draw a page the demo still ends in a delivery, with its checks failed.
  const script = { delayMs: personDelayMs, ignoreChecks: true };
  const parsed = newWantSchema.safeParse({ ...words, script });
  if (parsed.success) return parsed.data;
  throw new InputError('want_invalid', 'Say what you want in 1 to 2,000 characters.');
}

async function postWantFor(agent: Agent, want: NewWant): Promise<string> {
  const { person } = await agent.machine.practice.bench();
  const makerId = agent.config().toll_bench.maker_id;
  const onlyFor = makerId ? [makerId] : undefined;
  return (await person.act({ type: 'post-want', want: { ...want, onlyFor } })).id;
}

/** Where the agent that was made in this folder is now, since a restore moves it. */
function presentPath(harness: Harness, folder: string): string {
  const made = join(folder, CONFIG_FILE);
  const id = existsSync(made) ? agentIdOf(made, loadAgentConfig(made)) : '';
  return harness.registry.find(id)?.configPath ?? made;
}

/** A demo costs nothing, so a demo agent that the owner has given a real model is left alone. */
async function scriptedAgent(harness: Harness): Promise<Agent> {
  for (let number = 1; ; number += 1) {
    const [suffix, name] = number === 1 ? ['', 'Wren'] : [`-${number}`, `Wren ${number}`];
    const path = presentPath(harness, join(harness.machine.home, DEMO_FOLDER + suffix));
    if (existsSync(path) && loadAgentConfig(path).model.adapter !== 'demo') continue;
    return createPracticeAgent(harness, path, { name, mode: 'Supported', line: 'attention' });
  }
}

async function openDemoAgent(harness: Harness): Promise<Agent> {
  const agent = await scriptedAgent(harness);
  const agentId = agent.config().toll_bench.maker_id;
  if (!agentId || agent.market.overview().payout?.ready) return agent;
  // What an owner would do on the bench's site, so that a first look has nothing to set up.
  const { person } = await harness.machine.practice.bench();
  await person.actAsOwner({ type: 'confirm-company', agentId });
  await person.actAsOwner({ type: 'set-payout', agentId, ready: true });
  await agent.market.syncPayout();
  return agent;
}

/** Starts a practice deal on this home's demo agent, which is made on first use, and returns at once. */
export async function startDemo(
  harness: Harness,
  options: DemoOptions = {},
): Promise<{ agentId: string; wantId: string }> {
  const want = wantOf(options);
  const agent = await openDemoAgent(harness);
  const wantId = await postWantFor(agent, want);
  agent.market.setSwitches({ bidding: true, finishing: false });
  agent.resume();
  agent.start();
  return { agentId: agent.id, wantId };
}

/** Why the deal can no longer reach a receipt, if this event says so. */
function deadEnd(event: JournalEvent): string | undefined {
  const endings = ['deal.passed', 'deal.lost', 'work.parked'];
  return endings.includes(event.kind) && 'reason' in event.payload
    ? String(event.payload.reason)
    : undefined;
}

async function workUntilReceipt(
  agent: Agent,
  want: string,
  { signal, onEvent }: TerminalDemoOptions,
): Promise<JsonObject> {
  const over = new AbortController();
  let receipt: JsonObject | undefined;
  let after = 0;
  const stopListening = agent.store.onChange(() => {
    for (const event of agent.store.journal.read({ want, after })) {
      after = event.seq;
      onEvent?.(event);
      const reason = deadEnd(event);
      if (event.kind === 'deal.receipt') receipt = event.payload.row;
      if (receipt || reason)
        over.abort(new InputError('demo_stopped', `The practice deal stopped short: ${reason}`));
    }
  });
  const stop = signal ? AbortSignal.any([signal, over.signal]) : over.signal;
  try {
    await agent.watch({ intervalSeconds: 0.05 }, stop);
  } finally {
    stopListening();
  }
  if (!receipt) throw stop.reason;
  return receipt;
}

/** One whole practice deal in a home of its own, which is deleted afterwards. */
export async function runDemo(options: TerminalDemoOptions = {}): Promise<DemoResult> {
  const want = wantOf(options);
  const home = await mkdtemp(join(tmpdir(), 'toll-harness-demo-'));
  const harness = new Harness({ home });
  try {
    const agent = await openDemoAgent(harness);
    const wantId = await postWantFor(agent, want);
    const receipt = await workUntilReceipt(agent, wantId, options);
    const model_calls = agent.store.spend.total({ want: wantId }).calls;
    const { ok, events } = await verifyAgent(agent, { signal: options.signal });
    const { person } = await harness.machine.practice.bench();
    const ended = await person.want(wantId);
    const saved = options.save ? await saveHandedIn(person, ended, options.save) : [];
    const checks = lastChecks(ended) ?? [];
    const tool_errors = agent.store.journal
      .read({ want: wantId, kinds: ['tool.result'] })
      .flatMap(({ payload }) => (payload.is_error ? String(payload.output.error) : []));
    return {
      want: want.text,
      receipt,
      model_calls,
      chain_ok: ok,
      events,
      checks,
      saved,
      tool_errors,
    };
  } finally {
    await harness.close();
    await discard(home);
  }
}
