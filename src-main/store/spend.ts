import { addSpend, NO_SPEND, type SpendTotal } from '../../src-shared/model.ts';
import { type SpendEvent, spendOfCall } from '../../src-shared/spend.ts';
import type { Database } from '../runtime/database.ts';
import type { PastCall, Spend, SpendQuery } from '../runtime/storage.ts';
import { type SqliteDatabase, whereAll } from './sqlite.ts';

export function addModelCall(database: Database, event: SpendEvent): void {
  const spend = spendOfCall(event.payload);
  database.run(
    `INSERT INTO model_calls (at, seq, run, want, round, model, input_tokens, cached_input_tokens,
       output_tokens, usd, estimated, guessed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    Date.parse(event.time) || 0,
    event.seq,
    event.run,
    event.want,
    event.round,
    event.payload.model ?? '',
    spend.inputTokens,
    spend.cachedInputTokens,
    spend.outputTokens,
    spend.unpricedCalls > 0 ? null : spend.usd,
    Number(spend.estimated),
    Number(event.payload.guessed === true),
  );
}

const TOTALS = `SELECT count(*) AS calls, count(*) - count(usd) AS unpricedCalls, total(usd) AS usd,
  total(estimated) AS estimated, total(input_tokens) AS inputTokens,
  total(cached_input_tokens) AS cachedInputTokens, total(output_tokens) AS outputTokens,
  total(usd * estimated) AS subscriptionUsd, total(usd * guessed) AS guessedUsd,
  total((input_tokens + output_tokens) * guessed) AS guessedTokens,
  (SELECT coalesce(max(seq), 0) FROM model_calls) AS through`;

const LATEST = `SELECT model, input_tokens AS inputTokens, output_tokens AS outputTokens, usd,
  estimated, guessed FROM model_calls ORDER BY seq DESC LIMIT ?`;

const MOST_SUMS_KEPT = 64;

/** A total, and the newest call that the journal held when it was taken. */
interface Sum {
  total: SpendTotal;
  through: number;
}

function readSum(database: Database, table: string, query: SpendQuery): Sum {
  const where = whereAll({
    'at >= ?': query.since,
    'at < ?': query.until,
    'want = ?': query.want,
    'round = ?': query.round,
    'run = ?': query.run,
    'seq > ?': query.afterSeq,
  });
  // An aggregate always gives one row.
  const sql = `${TOTALS} FROM ${table} ${where.sql}`;
  const { through, ...row } = database.get(sql, ...where.values) as SpendTotal & {
    through: number;
  };
  return { total: addSpend(NO_SPEND, { ...row, estimated: Boolean(row.estimated) }), through };
}

function withNewCalls(database: Database, { total, through }: Sum, query: SpendQuery): Sum {
  const afterSeq = Math.max(through, query.afterSeq ?? 0);
  const added = readSum(database, 'model_calls NOT INDEXED', { ...query, afterSeq });
  return { through: added.through, total: addSpend(total, added.total) };
}

/** The caps ask for the same total before every call, so a repeated question reads only new rows. */
export function createSpend(database: SqliteDatabase): Spend {
  const sums = new Map<string, Sum>();
  return {
    total(query = {}) {
      const key = JSON.stringify(query);
      const known = sums.get(key);
      const sum = known
        ? withNewCalls(database, known, query)
        : readSum(database, 'model_calls', query);
      if (!known && sums.size === MOST_SUMS_KEPT) sums.clear();
      // An open transaction may yet be rolled back.
      if (!database.inTransaction) sums.set(key, sum);
      return { ...sum.total };
    },
    latest: (count) =>
      database.all<PastCall>(LATEST, count).map((row) => ({
        ...row,
        estimated: Boolean(row.estimated),
        guessed: Boolean(row.guessed),
      })),
  };
}
