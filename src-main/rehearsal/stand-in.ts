// An agent rehearses through a stand-in: its model and instructions, in a home of its own.
import { type AgentConfig, DEFAULT_TOOLS } from '../../src-shared/config.ts';
import { policyFor } from '../../src-shared/controls.ts';
import { Failure, InputError } from '../../src-shared/failure.ts';
import type { ModelRequest } from '../../src-shared/model.ts';
import { isSpendEvent } from '../../src-shared/spend.ts';
import { familyOf, TOOL_CATALOGUE } from '../../src-shared/tools.ts';
import type { CappedCall } from '../controls/spend-caps.ts';
import type { NewEvent } from '../runtime/journal.ts';
import { meteredCall, type MeteredRun } from '../runtime/metering.ts';
import type { ModelReply, Rail } from '../runtime/rail.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { nameOf } from '../core/name.ts';
import type { ConfigChanges } from '../config/save.ts';
import { spendCapsOf } from '../host/controls.ts';

/** These read or write only the stand-in's own folder, or read the open web. */
const HARMLESS_FAMILIES = ['state', 'result', 'files', 'shell', 'web'];

export function requireRehearsable(agent: AgentCore): void {
  if (!agent.config().items.command) return;
  const message = `${nameOf(agent)} answers through a program of its own, which a rehearsal cannot keep from acting on the outside world. Rehearse an agent that uses a model rail.`;
  throw new InputError('not_rehearsable', message);
}

function harmlessTools({ runtime, controls }: AgentConfig): string[] {
  const listed = runtime.tools ?? DEFAULT_TOOLS;
  return TOOL_CATALOGUE.filter(
    (tool) =>
      listed.includes(tool.name) &&
      HARMLESS_FAMILIES.includes(familyOf(tool.name)) &&
      policyFor(controls.tools, tool) === 'allow',
  ).map(({ name }) => name);
}

/** All that a stand-in takes from the agent's settings: no token, key, mailbox, browser or MCP server. */
export function standInSettings(config: AgentConfig, fresh: AgentConfig): ConfigChanges {
  const { agent, model, runtime, providers, controls } = config;
  // These reach only the stand-in's own bench, and a standalone agent lists none.
  const benchTools = fresh.runtime.tools?.filter((name) => familyOf(name) === 'toll_bench') ?? [];
  return {
    agent: { operator_instructions: agent?.operator_instructions, skills: agent?.skills },
    model: { context_window_tokens: model.context_window_tokens },
    runtime: {
      tools: [...harmlessTools(config), ...benchTools],
      max_iterations: runtime.max_iterations_set ? runtime.max_iterations : null,
      context_budget_tokens: runtime.context_budget_tokens,
    },
    providers: {
      web: providers.web,
      search: providers.search === 'rail' ? 'rail' : 'disabled',
      browser: 'disabled',
      email: 'disabled',
    },
    strategy: config.strategy,
    todos: config.todos,
    // One call at a time, so that none is in flight when a cap is looked at.
    worker: { lanes: 1 },
    controls: {
      spend: { day_usd: null, day_tokens: null, deal_usd: controls.spend.deal_usd ?? null },
    },
  };
}

/** What the spend caps ask of a call's run. A borrowed call has none in the agent's own store. */
function runOfBorrowedCall({ clock }: AgentCore): CappedCall['run'] {
  return {
    clock,
    subject: {},
    record: () => undefined,
    offTheClock: (wait) => wait(),
    afterCommit: (action) => action(),
    onWakeEnd: (_key, action) => void action(),
  };
}

/** Enters a borrowed call's cost in the agent's journal. Its failures are the stand-in's to record. */
function accountOf({ store }: AgentCore, rail: Rail): MeteredRun {
  return {
    deps: { rail, storage: store },
    record(kind, payload, source) {
      if (!isSpendEvent({ kind })) return;
      store.journal.append({ kind, payload, source, marks: ['practice'] } as NewEvent);
    },
  };
}

/**
 * The agent's own rail, for its stand-in. Each call passes the agent's spend caps, and its cost is
 * entered in the agent's journal, marked as practice, where those caps count it.
 */
export async function borrowRail(
  agent: AgentCore,
  onStopped: (failure: Failure) => void,
): Promise<Rail> {
  const rail = await agent.rail();
  const caps = spendCapsOf(agent);
  const run = runOfBorrowedCall(agent);
  const account = accountOf(agent, rail);

  async function metered<Reply extends ModelReply>(
    request: ModelRequest,
    signal: AbortSignal,
    invoke: () => Promise<Reply>,
  ): Promise<Reply> {
    try {
      return (await caps.wrap({ boundary: 'model', run, request, signal }, async () => {
        const size = (): number => JSON.stringify(request).length;
        const { reply, meter } = await meteredCall(account, invoke, signal, size);
        const call = { ...meter, purpose: 'rehearsal', prompt: '', text: '' };
        account.record('model.side_call', call, 'intelligence');
        return reply;
      })) as Reply;
    } catch (error) {
      if (error instanceof Failure && error.kind === 'needs-owner') onStopped(error);
      throw error;
    }
  }

  const search = rail.search?.bind(rail);
  const asRequest = (system: string): ModelRequest => ({
    system,
    messages: [],
    tools: [],
    expects: 'text',
  });
  return {
    name: rail.name,
    get model() {
      return rail.model;
    },
    scripted: rail.scripted,
    get takesPictures() {
      return rail.takesPictures;
    },
    contextWindow: rail.contextWindow?.bind(rail),
    maxOutputTokens: rail.maxOutputTokens,
    listCost: rail.listCost?.bind(rail),
    invoke: (request, signal) => metered(request, signal, () => rail.invoke(request, signal)),
    search:
      search &&
      ((query, limit, signal) =>
        metered(asRequest(query), signal, () => search(query, limit, signal))),
  };
}
