// One agent's stand-in works one want, on a Practice Bench that exists only for that.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RehearsedOutcome } from '../../src-shared/audit-evaluation.ts';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { WatchOptions } from '../../src-shared/market.ts';
import type { SpendTotal } from '../../src-shared/model.ts';
import {
  lastChecks,
  type NewWant,
  type PracticeCheck,
  type PracticePerson,
} from '../../src-shared/practice.ts';
import { knownLine } from '../market/index.ts';
import { type PracticeBench, startPracticeBench } from '../practice/index.ts';
import type { Rail } from '../runtime/rail.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Agent } from '../host/agent.ts';
import { saveAgentConfig } from '../config/save.ts';
import { Harness } from '../host/harness.ts';
import { createPracticeAgent } from '../setup/index.ts';
import { limitTrial } from './limits.ts';
import { borrowRail, standInSettings } from './stand-in.ts';
import { discard } from '../system/discard.ts';

/** The bench is in this process, so it is asked often, and holds no poll that work could wait behind. */
const BRISK: WatchOptions = { waitSeconds: 0, intervalSeconds: 0.05, scanIntervalSeconds: 1 };

export interface Trial {
  outcome: RehearsedOutcome;
  /** Set when no further want is worth trying: a cap, a key or a sign-in stands in the way. */
  stopped?: string;
  checks?: PracticeCheck[];
  refusals: number;
  fixRounds: number;
  toolCalls: number;
  /** What each failed call to the model said. */
  modelErrors: string[];
  spend: SpendTotal;
  durationMs: number;
}

export interface TrialOptions {
  signal?: AbortSignal;
  onEvent(event: JournalEvent): void;
}

function outcomeOf(event: JournalEvent): RehearsedOutcome | undefined {
  switch (event.kind) {
    case 'deal.ended':
      return event.payload.resolution === 'delivered' ? 'delivered' : 'failed';
    case 'deal.passed':
      return 'passed';
    case 'deal.lost':
    case 'deal.withdrawn':
      return 'failed';
    case 'work.parked':
      return 'stuck';
    // Nobody attends a stand-in, so whatever waits for its owner would wait for ever.
    case 'notice.raised':
      return event.payload.needsOwner ? 'stuck' : undefined;
    default:
      return undefined;
  }
}

/** A fix round is a turn that the model is given because the bench refused something. */
function countsOf(events: JournalEvent[]): Pick<Trial, 'refusals' | 'fixRounds' | 'toolCalls'> {
  const counts = { refusals: 0, fixRounds: 0, toolCalls: 0 };
  let owesFix = false;
  for (const { kind } of events) {
    if (kind === 'tool.called') counts.toolCalls++;
    if (kind === 'bench.refusal') counts.refusals++;
    if (kind === 'model.request' && owesFix) counts.fixRounds++;
    if (kind === 'bench.refusal' || kind === 'model.request') owesFix = kind === 'bench.refusal';
  }
  return counts;
}

/** It is registered and checked with the demo brain, so that setting it up costs nothing. */
async function makeStandIn(
  agent: AgentCore,
  harness: Harness,
  person: PracticePerson,
): Promise<Agent> {
  const line = knownLine(agent.config(), agent.store.state) ?? 'attention';
  const folder = join(harness.machine.home, 'stand-in');
  const standIn = await createPracticeAgent(harness, folder, { mode: 'Autonomous', line });
  for (const { id: agentId } of (await person.board()).agents) {
    await person.actAsOwner({ type: 'confirm-company', agentId });
    await person.actAsOwner({ type: 'set-payout', agentId, ready: true });
  }
  saveAgentConfig(standIn.configPath, standInSettings(agent.config(), standIn.config()));
  // Opened afresh, it forgets the demo brain and what it read of its account.
  await harness.release(standIn.configPath);
  return harness.open(standIn.configPath);
}

async function work(
  standIn: Agent,
  over: AbortController,
  { signal, onEvent }: TrialOptions,
  isWithPerson: () => Promise<boolean>,
): Promise<Trial> {
  const { journal, spend, onChange } = standIn.store;
  const start = journal.head().seq;
  const began = performance.now();
  const events: JournalEvent[] = [];
  let outcome: RehearsedOutcome | undefined;
  const stopListening = onChange(() => {
    for (const event of journal.read({ after: events.at(-1)?.seq ?? start })) {
      events.push(event);
      onEvent(event);
      outcome ??= outcomeOf(event);
    }
    if (outcome) over.abort();
  });
  const liftLimits = limitTrial(standIn, isWithPerson, () => over.abort());
  try {
    const stop = AbortSignal.any([over.signal, ...(signal ? [signal] : [])]);
    await standIn.watch(BRISK, stop);
  } finally {
    liftLimits();
    stopListening();
  }
  // The worker passes on a want for which it got no answer, and that is no choice of the model's.
  const hasAnswered = events.some(({ kind }) => kind === 'model.response');
  const fault = hasAnswered ? undefined : events.findLast((event) => event.kind === 'model.error');
  return {
    ...countsOf(events),
    modelErrors: events.flatMap((event) =>
      event.kind === 'model.error' ? event.payload.message : [],
    ),
    outcome: fault ? 'stuck' : (outcome ?? 'stuck'),
    stopped: fault && `Its model never answered: ${fault.payload.message}`,
    ...(signal?.aborted && !outcome && { outcome: 'not_reached', stopped: 'It was cancelled.' }),
    spend: spend.total({ afterSeq: start }),
    durationMs: Math.round(performance.now() - began),
  };
}

export async function runTrial(
  agent: AgentCore,
  want: NewWant,
  options: TrialOptions,
): Promise<Trial> {
  const over = new AbortController();
  let stopped: string | undefined;
  const borrowed = await borrowRail(agent, ({ message }) => {
    stopped = message;
    over.abort();
  });
  const home = await mkdtemp(join(tmpdir(), 'toll-harness-rehearsal-'));
  const lent: { rail?: Rail } = {};
  const { env, network } = agent.machine;
  const harness = new Harness({ home, env, network, railFor: () => lent.rail });
  let bench: PracticeBench | undefined;
  try {
    bench = await startPracticeBench({
      directory: harness.machine.practice.directory,
      seedWants: false,
    });
    const standIn = await makeStandIn(agent, harness, bench.person);
    standIn.readRulesOf(agent);
    lent.rail = borrowed;
    const { person } = bench;
    const { id } = await person.act({
      type: 'post-want',
      want: { ...want, script: { delayMs: 0 } },
    });
    const trial = await work(
      standIn,
      over,
      options,
      async () => (await person.want(id)).whoseTurn === 'person',
    );
    return {
      ...trial,
      checks: lastChecks(await person.want(id)),
      stopped: stopped ?? trial.stopped,
    };
  } finally {
    await harness.close();
    await bench?.close();
    await discard(home);
  }
}
