import {
  type AgentConfig,
  benchKindOf,
  DEFAULT_TOOLS,
  STEP_ITERATIONS,
} from '../../src-shared/config.ts';
import { NEW_TOOLS_ACTION } from '../../src-shared/notice.ts';
import { FORMER_MAX_ITERATIONS, PROPOSED_DEAL_CAP_USD } from '../../src-shared/onboarding.ts';
import { ADDED_TOOLS, TOOL_CATALOGUE } from '../../src-shared/tools.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { keepsFormerPrompts, takeLeanPrompts } from '../core/former-prompts.ts';
import { changeConfig, recordOwnerAction } from '../core/owner-action.ts';

/** The key of the notice, and of the state that says whether the offer is `open` or `closed`. */
export const NEW_TOOLS_KEY = 'setup:new-tools';

/** What an agent from before the added tools lacks. Nothing of it is applied unasked. */
export interface NewToolsOffer {
  tools: string[];
  liftsCallLimit: boolean;
  dealCapUsd: number | null;
  /** For an owner's own program: see `keepsFormerPrompts`. */
  leanPrompts: boolean;
}

const listedIn = ({ runtime }: AgentConfig): readonly string[] => runtime.tools ?? DEFAULT_TOOLS;

/**
 * An agent that has any added tool when it is first opened was set up with them. So what it lacks
 * later is its owner's choice, and it is never offered anything.
 */
export function decideNewToolsOffer({ state }: AgentCore['store'], config: AgentConfig): void {
  if (state.get(NEW_TOOLS_KEY) !== undefined) return;
  const isNew = listedIn(config).some((name) => ADDED_TOOLS.includes(name));
  state.set(NEW_TOOLS_KEY, isNew ? 'closed' : 'open');
}

function offerFor(core: AgentCore): NewToolsOffer {
  const { state } = core.store;
  const config = core.config();
  const leanPrompts = keepsFormerPrompts(state, config);
  if (state.get(NEW_TOOLS_KEY) !== 'open')
    return { tools: [], liftsCallLimit: false, dealCapUsd: null, leanPrompts };
  const lacksCap =
    benchKindOf(config) !== 'standalone' && config.controls.spend.deal_usd === undefined;
  return {
    tools: ADDED_TOOLS.filter((name) => !listedIn(config).includes(name)),
    liftsCallLimit:
      config.runtime.max_iterations_set && config.runtime.max_iterations === FORMER_MAX_ITERATIONS,
    dealCapUsd: lacksCap ? PROPOSED_DEAL_CAP_USD : null,
    leanPrompts,
  };
}

/** A line for each change. None when nothing is offered. */
export function describeOffer(offer: NewToolsOffer): string[] {
  const { tools, liftsCallLimit, dealCapUsd, leanPrompts } = offer;
  const labels = TOOL_CATALOGUE.filter(({ name }) => tools.includes(name)).map(
    ({ label, reach }) =>
      `${label.charAt(0).toLowerCase()}${label.slice(1)}${reach === 'outside' ? ' (a paid call, where its model offers one)' : ''}`,
  );
  return [
    labels.length > 0 && `New tools: ${labels.join('; ')}.`,
    liftsCallLimit &&
      `Room to work: up to ${STEP_ITERATIONS} model calls for a step, in place of the ${FORMER_MAX_ITERATIONS} that setup wrote.`,
    dealCapUsd !== null && `A cap of $${dealCapUsd} on what it spends on one deal.`,
    leanPrompts &&
      'A leaner prompt: each move is listed under one name, and "time_now", "plan" and "conversation" give way to "now" and "deal_so_far". Check first that your program does not depend on them.',
  ].filter((line) => line !== false);
}

function close({ store }: AgentCore): void {
  store.state.set(NEW_TOOLS_KEY, 'closed');
  store.inbox.clear(NEW_TOOLS_KEY);
}

/** Keeps the notice true to the settings. One that was dismissed stays dismissed. */
export function reviewNewToolsOffer(core: AgentCore): void {
  const offer = offerFor(core);
  const lines = describeOffer(offer);
  if (lines.length === 0) return close(core);
  core.store.inbox.raise({
    key: NEW_TOOLS_KEY,
    kind: 'setup',
    title:
      offer.leanPrompts && lines.length === 1
        ? 'This agent can have a leaner prompt'
        : 'This agent can do more with files',
    body: [
      'Its settings stay as they are unless you accept. It would get:',
      ...lines.map((line) => `• ${line}`),
    ].join('\n'),
    needsOwner: false,
    data: { action: NEW_TOOLS_ACTION },
  });
}

/** Saves the offer into `agent.yaml`, for whichever process runs the agent. Returns what changed. */
export function acceptNewTools(core: AgentCore): NewToolsOffer {
  const offer = offerFor(core);
  if (describeOffer(offer).length > 0) {
    const { tools, liftsCallLimit, dealCapUsd } = offer;
    changeConfig(core, {
      runtime: {
        tools: tools.length > 0 ? [...listedIn(core.config()), ...tools] : undefined,
        max_iterations: liftsCallLimit ? null : undefined,
      },
      controls: { spend: { deal_usd: dealCapUsd ?? undefined } },
    });
    takeLeanPrompts(core.store.state);
    recordOwnerAction(core, 'new_tools_accepted', 'Accepted the new tools', { ...offer });
  }
  close(core);
  return offer;
}
