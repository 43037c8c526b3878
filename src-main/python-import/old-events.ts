import { type JsonObject, object } from '../../src-shared/json.ts';
import { UNKNOWN_COST, type Usage } from '../../src-shared/model.ts';
import type { WakeUsage } from '../../src-shared/run.ts';
import type { NewEvent } from '../runtime/journal.ts';
import type { OldEvent, OldRun } from './old-rows.ts';

const TITLE_LENGTH = 80;

export function titleOf(goal: string): string {
  return goal.trim().slice(0, TITLE_LENGTH).toWellFormed();
}

/** A Python event with all that it said, plus the fields that our screens expect of its kind. */
export function toJournalEvent(event: OldEvent, run: OldRun | undefined): NewEvent {
  return {
    run: event.run_id,
    kind: event.kind,
    source: event.source,
    time: event.created_at,
    marks: ['imported'],
    payload: completed(event.kind, event.payload_json, run),
  } as NewEvent;
}

function completed(kind: string, payload: JsonObject, run: OldRun | undefined): JsonObject {
  const model = run?.model ?? 'unknown';
  switch (kind) {
    case 'run.started': {
      const goal = run?.goal ?? '';
      return { goal, purpose: 'goal', title: titleOf(goal), model, agent: null, ...payload };
    }
    case 'model.response':
      return {
        text: '',
        tool_calls: [],
        rail: 'python',
        model,
        duration_ms: 0,
        ...payload,
        usage: usageOf(payload.usage),
        cost: UNKNOWN_COST,
      };
    case 'tool.called':
      return { call_id: '', name: 'a tool', arguments: {}, ...payload };
    case 'run.waiting':
    case 'run.finished':
      return { result: {}, ...payload, usage: wakeUsageOf(payload.usage) };
    default:
      return payload;
  }
}

function usageOf(value: unknown): Usage {
  const usage = object(value);
  const raw = object(usage.raw);
  const count = (tokens: unknown): number => (Number.isSafeInteger(tokens) ? Number(tokens) : 0);
  return {
    ...usage,
    input_tokens: count(usage.input_tokens),
    output_tokens: count(usage.output_tokens),
    cached_input_tokens: count(raw.cached_input_tokens),
    cache_write_tokens: count(raw.cache_write_tokens),
  };
}

export function wakeUsageOf(value: unknown): WakeUsage {
  const { input_tokens, output_tokens, cached_input_tokens, cache_write_tokens } = usageOf(value);
  return {
    input_tokens,
    output_tokens,
    total_tokens: input_tokens + output_tokens,
    raw: { cached_input_tokens, cache_write_tokens },
  };
}
