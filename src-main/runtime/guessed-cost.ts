// What a call probably cost, when its vendor said nothing.
import { type Cost, NO_USAGE, UNKNOWN_COST, type Usage } from '../../src-shared/model.ts';
import { logged } from '../system/log.ts';
import { CHARACTERS_PER_TOKEN } from './folded-blocks.ts';
import type { Rail } from './rail.ts';
import type { Spend } from './storage.ts';

const CALLS_FOR_LENGTH = 8;
const CALLS_FOR_PRICE = 50;
const OUTPUT_TOKENS_A_SECOND = 50;

export function usageOfCharacters(sent: number, got = 0): Usage {
  return {
    ...NO_USAGE,
    input_tokens: Math.ceil(sent / CHARACTERS_PER_TOKEN),
    output_tokens: Math.ceil(got / CHARACTERS_PER_TOKEN),
  };
}

/**
 * The tokens of a reply that never arrived: the longest of the recent ones, or what a model writes
 * in the time waited. While replies are lost and none arrives, nothing shows that they are short,
 * so each counts as the longest that the rail allows.
 */
export function guessReplyTokens(
  { maxOutputTokens }: Rail,
  spend: Spend,
  { waitedMs, isLost }: { waitedMs: number; isLost: boolean },
): number {
  const recent = spend.latest(CALLS_FOR_LENGTH).filter(({ guessed }) => !guessed);
  if (isLost && recent.length === 0 && maxOutputTokens) return maxOutputTokens;
  const written = Math.floor(waitedMs / 1000) * OUTPUT_TOKENS_A_SECOND;
  const likely = Math.max(written, ...recent.map(({ outputTokens }) => outputTokens));
  return Math.min(likely, maxOutputTokens ?? Infinity);
}

/** At the list price with nothing cached, or else at the rate of the model's last priced call. */
export async function guessCost(rail: Rail, spend: Spend, usage: Usage): Promise<Cost> {
  const listed = (await rail.listCost?.(usage).catch(logged('Pricing a call'))) ?? UNKNOWN_COST;
  if (listed.usd !== null) return listed;
  const priced = spend
    .latest(CALLS_FOR_PRICE)
    .filter(({ model, usd }) => model === rail.model && usd !== null);
  const like = priced.find(({ guessed }) => !guessed) ?? priced[0];
  if (!like) return listed;
  const tokens = like.inputTokens + like.outputTokens;
  const scale = tokens > 0 ? (usage.input_tokens + usage.output_tokens) / tokens : 1;
  const basis = like.estimated ? 'subscription_estimate' : 'metered';
  return { usd: (like.usd ?? 0) * scale, basis };
}
