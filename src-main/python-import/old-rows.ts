import { z } from 'zod';
import { isObject, parseJson, type JsonObject } from '../../src-shared/json.ts';

// The rows of the Python harness's two databases, as far as we read them.

const jsonObject = z.string().transform(parseJson).pipe(z.custom<JsonObject>(isObject));
const time = z.string().refine((text) => !Number.isNaN(Date.parse(text)));
const id = z.union([z.string().min(1), z.number().transform(String)]);

export const oldRun = z.object({
  id: z.string().regex(/^\w[\w.-]*$/),
  goal: z.string(),
  requested_mode: z.enum(['autonomous', 'supported']).catch('autonomous'),
  status: z.enum(['running', 'waiting', 'completed', 'failed', 'limit_reached']),
  model: z.string().catch('unknown'),
  created_at: time,
  updated_at: time,
});
export type OldRun = z.output<typeof oldRun>;

export const oldEvent = z.object({
  run_id: z.string(),
  sequence: z.coerce.number().int().positive(),
  kind: z.string().min(1),
  source: z.enum(['harness', 'intelligence', 'human', 'operator']).catch('harness'),
  payload_json: jsonObject,
  created_at: time,
});
export type OldEvent = z.output<typeof oldEvent>;

export const oldCheckpoint = z.object({
  run_id: z.string(),
  data_json: jsonObject,
  event_cursor: z.coerce.number().int().nonnegative(),
  revision: z.coerce.number().int().nonnegative(),
});

export const oldKnowledge = z.object({ namespace: z.string(), data_json: jsonObject });

export const oldTimer = z.object({ wake_at: z.number(), note: z.string().nullish() });

export const oldGuardState = z.object({
  work_key: z.string(),
  fingerprint: z.string(),
  attempts: z.coerce.number().int().nonnegative(),
  last_attempt_at: z.string().catch(''),
});

export const oldGuardReason = z.object({
  work_key: z.string(),
  fingerprint: z.string(),
  reason: z.string().nullish(),
});

export const oldReview = z.object({
  agent_id: z.string(),
  target_id: id,
  target_round: z.coerce.number().int().positive().catch(1),
});

export const oldCursor = z.object({ after: id.nullish(), done: z.array(id).catch([]) });
