import { z } from 'zod';
import {
  benchId,
  lenient,
  maybeFlag,
  maybeId,
  maybeObject,
  maybeText,
} from '../../bench/fields.ts';

export const ITEM_ID = /^(?!\.\.?$)[\w.:-]{1,128}$/;

/** An item's outer fields. `context`, `refs` and `answer.shape` are passed on unchecked. */
export const item = z.looseObject({
  id: benchId.pipe(z.string().regex(ITEM_ID)),
  kind: z.string().catch('task'),
  lane: maybeId,
  line: maybeText,
  due_at: maybeText,
  about: maybeObject({
    want_id: maybeId,
    target_id: maybeId,
    goal_id: maybeId,
    deal_id: maybeId,
    proposal_id: maybeId,
    step_id: maybeId,
    round: lenient(z.int().positive()),
  }),
  answer: maybeObject({ needed: maybeFlag }),
});

/** An item exactly as the bench sent it. */
export type RawItem = Record<string, unknown>;
export type Item = z.output<typeof item>;
