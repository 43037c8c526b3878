// What a Chat Completions call used and cost, which compatible servers report in their own ways.
import type OpenAI from 'openai';
import type { Paid } from '../../../src-shared/call-endings.ts';
import { object } from '../../../src-shared/json.ts';
import type { Cost, Usage } from '../../../src-shared/model.ts';
import { listPrice, usageOf } from '../usage.ts';

/** Gemini lists its models as `models/gemini-…`, and the price list does not. */
export function listedName(model: string): string {
  return model.replace(/^models\//, '');
}

/** With the owner's own provider key, `cost` is only OpenRouter's fee. Undefined if it did not say. */
function openRouterBill(counts: unknown): number | undefined {
  const { cost, is_byok: ownKey, cost_details: details } = object(counts);
  const upstream = ownKey === true ? object(details).upstream_inference_cost : 0;
  return typeof cost === 'number' && typeof upstream === 'number' ? cost + upstream : undefined;
}

export async function listCost(
  usage: Usage,
  { model, address, now }: { model: string; address: string; now: number },
  answered = model,
): Promise<Cost> {
  const query = { models: [answered, model].filter(Boolean).map(listedName), now };
  let usd = await listPrice(usage, { ...query, vendor: { providerApiUrl: address } });
  // Behind an unknown address, a model that only OpenAI serves is a gateway to OpenAI.
  if (usd === null && !model.includes('gpt-oss'))
    usd = await listPrice(usage, { ...query, vendor: { providerId: 'openai' } });
  return { usd, basis: 'metered' };
}

export async function paidFor(
  { usage: counts, model: answered }: OpenAI.ChatCompletion,
  call: { model: string; address: string; openRouter: boolean; now: number },
): Promise<Paid> {
  const input = counts?.prompt_tokens;
  // Gemini bills its thinking as output, and shows it only in the total.
  const beyondInput = input ? (counts.total_tokens ?? 0) - input : 0;
  const usage = usageOf({
    input,
    cached: counts?.prompt_tokens_details?.cached_tokens,
    cacheWrite: counts?.prompt_tokens_details?.cache_write_tokens,
    output: Math.max(counts?.completion_tokens ?? 0, beyondInput),
  });
  const billed = call.openRouter ? openRouterBill(counts) : undefined;
  if (billed !== undefined) return { usage, cost: { usd: billed, basis: 'metered' } };
  return { usage, cost: await listCost(usage, call, answered) };
}
