import { CallFailure } from '../../../src-shared/call-endings.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { ImageReply } from '../../runtime/rail.ts';
import { unusableReply } from '../api/failures.ts';
import type { RailContext } from '../rail-context.ts';
import { listPrice, usageOf } from '../usage.ts';
import type { Connection } from './connection.ts';

/** The price list must know it, or its cost would pass the caps uncounted. */
const IMAGE_MODEL = 'gpt-image-2';

/** An account that may not make pictures can still do the rest of its work. */
function withoutPausing(error: unknown): never {
  if (!(error instanceof Failure) || !['no_access', 'unknown_model'].includes(error.code))
    throw error;
  const message = `This OpenAI account may not use ${IMAGE_MODEL}, so no picture can be generated.`;
  throw new CallFailure('malformed', error.code, message, { cause: error });
}

export async function generateWithOpenAi(
  { clock }: RailContext,
  connection: Connection,
  prompt: string,
  signal: AbortSignal,
): Promise<ImageReply> {
  // Left to itself the API may choose a quality that costs four times as much.
  const body = { model: IMAGE_MODEL, prompt, quality: 'medium' } as const;
  const response = await connection
    .call(signal, (client, deadline) => client.images.generate(body, { signal: deadline }))
    .catch(withoutPausing);
  if (!Array.isArray(response?.data)) throw unusableReply(connection.vendor);
  const { input_tokens: input, output_tokens: output } = response.usage ?? {};
  const usage = usageOf({ input, output, cached: 0, cacheWrite: 0 });
  const vendor = { providerId: 'openai' };
  const usd = await listPrice(usage, { models: [IMAGE_MODEL], vendor, now: clock.now() });
  const encoded = response.data[0]?.b64_json;
  return {
    image: encoded ? Buffer.from(encoded, 'base64') : undefined,
    text: '',
    toolCalls: [],
    stopReason: 'end_turn',
    model: IMAGE_MODEL,
    usage,
    cost: { usd, basis: 'metered' },
  };
}
