import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { MeteredCall } from '../../src-shared/events/run.ts';
import type { SpendTotal } from '../../src-shared/model.ts';
import type { Database } from '../runtime/database.ts';
import type { Spend } from '../runtime/storage.ts';
import { whereAll } from './sqlite.ts';

export function addModelCall(
  database: Database,
  event: JournalEvent<'model.response' | 'model.side_call'>,
): void {
  // An imported call may lack any of these.
  const { model, cost, usage: reported, estimated_usage }: Partial<MeteredCall> = event.payload;
  const usage = estimated_usage ?? reported;
  database.run(
    `INSERT INTO model_calls (at, seq, run, want, round, model, input_tokens, cached_input_tokens,
       output_tokens, usd, estimated) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    Date.parse(event.time) || 0,
    event.seq,
    event.run,
    event.want,
    event.round,
    model ?? '',
    Math.round(usage?.input_tokens ?? 0) || 0,
    Math.round(usage?.cached_input_tokens ?? 0) || 0,
    Math.round(usage?.output_tokens ?? 0) || 0,
    cost?.usd ?? null,
    Number(cost?.basis === 'subscription_estimate'),
  );
}

const TOTALS = `SELECT count(*) AS calls, count(*) - count(usd) AS unpricedCalls, total(usd) AS usd,
  total(estimated) AS estimated, total(input_tokens) AS inputTokens,
  total(cached_input_tokens) AS cachedInputTokens, total(output_tokens) AS outputTokens FROM model_calls`;

export function createSpend(database: Database): Spend {
  return {
    total({ since, until, want, round, run, afterSeq } = {}) {
      const where = whereAll({
        'at >= ?': since,
        'at < ?': until,
        'want = ?': want,
        'round = ?': round,
        'run = ?': run,
        'seq > ?': afterSeq,
      });
      // An aggregate always gives one row.
      const [row] = database.all<SpendTotal>(`${TOTALS} ${where.sql}`, ...where.values) as [
        SpendTotal,
      ];
      return { ...row, estimated: Boolean(row.estimated) };
    },
  };
}
