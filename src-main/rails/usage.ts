import { addUsage, type Cost, type Usage } from '../../src-shared/model.ts';
import type { ModelReply } from '../runtime/rail.ts';
import { logFault } from '../system/log.ts';

type Count = number | null | undefined;

export interface TokenCounts {
  input: Count;
  cached: Count;
  cacheWrite: Count;
  output: Count;
}

/** For a vendor whose input count includes the cached share. */
export function usageOf({ input, cached, cacheWrite, output }: TokenCounts): Usage {
  return {
    input_tokens: input ?? 0,
    cached_input_tokens: cached ?? 0,
    cache_write_tokens: cacheWrite ?? 0,
    output_tokens: output ?? 0,
  };
}

/** For a vendor that counts the cached share beside the input. */
export function usageAddingCache(counts: TokenCounts): Usage {
  const input = (counts.input ?? 0) + (counts.cached ?? 0) + (counts.cacheWrite ?? 0);
  return usageOf({ ...counts, input });
}

export interface PriceQuery {
  /** Ids to try in order: the one that answered, then the one that was asked for. */
  models: (string | undefined)[];
  vendor: { providerId: string } | { providerApiUrl: string };
  now: number;
  searches?: number;
}

/** Dollars by the price list that ships with the app, or null when it cannot tell. */
export async function listPrice(usage: Usage, query: PriceQuery): Promise<number | null> {
  // No call is free of tokens: the server did not say how many there were.
  if (usage.input_tokens + usage.output_tokens === 0) return null;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const counts = {
    input_tokens: usage.input_tokens,
    cache_read_tokens: usage.cached_input_tokens,
    cache_write_tokens: usage.cache_write_tokens,
    output_tokens: usage.output_tokens,
    ...(query.searches && { web_searches: query.searches }),
  };
  const options = { ...query.vendor, timestamp: new Date(query.now) };
  try {
    for (const model of query.models) {
      const price = model && calcPrice(counts, model, options);
      if (price) return price.total_price;
    }
  } catch (error) {
    // Counts that do not add up must not cost the owner a reply that is already paid for.
    logFault('Pricing a model call', error);
  }
  return null;
}

/** The model's context window in tokens, by the same list. Without a vendor, its name must tell. */
export async function listedWindow(
  model: string,
  vendor?: PriceQuery['vendor'],
): Promise<number | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  return calcPrice({}, model, vendor)?.model.context_window;
}

function addCosts(first: Cost, second: Cost): Cost {
  const known = first.usd !== null || second.usd !== null;
  return { usd: known ? (first.usd ?? 0) + (second.usd ?? 0) : null, basis: second.basis };
}

/**
 * Asks once more after an unusable reply, and charges the result for both calls. When the second
 * call fails, the first reply stands and carries that failure, so that both can still be counted.
 */
export async function askAgain(
  first: ModelReply,
  again: () => Promise<ModelReply>,
): Promise<ModelReply> {
  let second: ModelReply;
  try {
    second = await again();
  } catch (error) {
    logFault('Asking the model again', error);
    return { ...first, failedRetry: error };
  }
  const [before, after] = [first.estimatedUsage, second.estimatedUsage];
  return {
    ...second,
    promptTokens: second.usage.input_tokens,
    usage: addUsage(first.usage, second.usage),
    ...(before && after && { estimatedUsage: addUsage(before, after) }),
    cost: addCosts(first.cost, second.cost),
  };
}
