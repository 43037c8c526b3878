// A proposal's prompt is small, so a model with a small window could win a deal that it cannot read.
import { suspends } from '../../src-shared/failure.ts';
import { NO_USAGE } from '../../src-shared/model.ts';
import { type ModelFindings, STEP_TOKENS, whyUnfit } from '../../src-shared/rails.ts';
import { runSettingsOf } from '../config/run-settings.ts';
import { WINDOW_TOO_SMALL } from '../runtime/context-budget.ts';
import type { Rail } from '../runtime/rail.ts';
import { logFault } from '../system/log.ts';
import { isOwnHost } from '../system/network/hosts.ts';
import type { AgentCore } from './agent-core.ts';

const NOTICE_KEY = 'model:unfit';
const PASSED_KEY = 'model.passed_step_check';

/** Only a server of the owner's, with no price, may be tried without entering a cost. */
async function isFreeToTry(rail: Rail, address: string | undefined): Promise<boolean> {
  const url = URL.parse(address ?? '');
  if (rail.name !== 'openai' || !url || !isOwnHost(url)) return false;
  return (await rail.listCost?.({ ...NO_USAGE, input_tokens: STEP_TOKENS }))?.usd == null;
}

async function find(agent: AgentCore, signal: AbortSignal): Promise<ModelFindings | undefined> {
  const config = agent.config();
  const window = runSettingsOf(config, agent.machine.env).contextWindow;
  if (window && window < STEP_TOKENS)
    return { holdsStep: false, window, tools: null, pictures: null };
  const { base_url: address, model_id: model } = config.model;
  const name = `${address} ${model}`;
  if (!address || agent.store.state.get(PASSED_KEY) === name) return undefined;
  const rail = await agent.rail();
  if (!(await isFreeToTry(rail, address))) return undefined;
  const { found } = await (await import('../rails/step-check.ts')).checkStep(rail, signal);
  if (found.holdsStep) agent.store.state.set(PASSED_KEY, name);
  return found;
}

/**
 * Why the agent's model cannot work a step, which the inbox then says too. Undefined if it can, or
 * if nothing shows that it cannot. Throws while the model is down.
 */
export async function whyModelIsUnfit(
  agent: AgentCore,
  signal: AbortSignal,
): Promise<string | undefined> {
  const found = await find(agent, signal).catch((error: unknown) => {
    if (signal.aborted || (suspends(error) && error.kind === 'outage')) throw error;
    // The first bid meets the same failure, and tells the owner.
    logFault('Trying the model with a step', error);
    return undefined;
  });
  const body = found && !found.holdsStep ? whyUnfit(found) : undefined;
  const { inbox } = agent.store;
  const title = 'It does not bid: its model cannot hold a step';
  const data = { code: WINDOW_TOO_SMALL };
  if (body) inbox.raise({ key: NOTICE_KEY, kind: 'sign-in', title, body, needsOwner: true, data });
  else inbox.clear(NOTICE_KEY);
  return body && 'Not bidding: its model cannot hold a step.';
}
