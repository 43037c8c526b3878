import type { JsonObject } from '../json.ts';

/** The worker's own record: dispatches, the loop guard and writes to the bench. */
export interface WorkEvents {
  'dispatch.started': { work_key: string; state: string; attempt: number; summary: string };
  'dispatch.settled': {
    work_key: string;
    outcome: string;
    summary: string;
    /** The work was a reply to a person. */
    reply?: true;
    /** It went well, but the bench has to send the work again. */
    unfinished?: true;
  };
  'work.parked': { work_key: string; summary: string; reason: string };
  /** Work went without its review, as the owner had chosen for when time runs short. */
  'review.skipped': { noun: string };
  /** What an item of a deal said, without its forms and its list of files. */
  'item.received': { id: string; kind: string; do: unknown; context: unknown };
  'bench.write': { write_id: string; action: string; method: string; path: string; body: unknown };
  'bench.reply': { write_id: string; action: string; status: number; ok: boolean; body: unknown };
  /** The bench turned something down: a write, a validation or a plan form. */
  'bench.refusal': { action: string; code: string; message: string; detail?: JsonObject };
}
