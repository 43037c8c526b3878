import { z } from 'zod';

export const PROOF_TYPE = 'toll-harness.proof';
export const PROOF_FORMAT = 1;
/** Has a number of its own, so that an older release does not call it a broken chain. */
export const SPAN_FORMAT = 2;

const chainPoint = z.object({ seq: z.int(), hash: z.string() });

/** The first line. The chain does not cover it; the head that it states is checked. */
export const manifestLine = z.object({
  type: z.literal(PROOF_TYPE),
  format: z.int(),
  agent: z.string(),
  want: z.string(),
  round: z.int().nullable(),
  exported_at: z.string(),
  start: chainPoint.extend({ seq: z.int().nonnegative() }).optional(),
  head: chainPoint,
});

const eventLine = z.strictObject({
  type: z.literal('event'),
  format: z.number(),
  seq: z.number(),
  run: z.string().nullable(),
  run_seq: z.number().nullable(),
  parent_run: z.string().nullable(),
  dispatch: z.string().nullable(),
  want: z.string().nullable(),
  round: z.number().nullable(),
  kind: z.string(),
  // A value that is not one of ours is for the hash to catch, which names the event.
  source: z.custom<'harness'>((value) => typeof value === 'string'),
  marks: z.array(z.custom<'practice'>((value) => typeof value === 'string')),
  time: z.string(),
  payload_hash: z.string(),
  prev_hash: z.string(),
  hash: z.string(),
  salt: z.string().optional(),
  payload: z.string().optional(),
});

/**
 * Every line after the first, with no field that the hashes do not cover. A part with no text is
 * withheld.
 */
export const proofLine = z.discriminatedUnion('type', [
  eventLine,
  z.strictObject({ type: z.literal('part'), hash: z.string(), text: z.string().optional() }),
  z.strictObject({ type: z.literal('file'), hash: z.string(), base64: z.string() }),
]);
