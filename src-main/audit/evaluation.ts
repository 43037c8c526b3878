import type { Evaluation, ModelFigures, ToolFigures } from '../../src-shared/audit-evaluation.ts';
import type { Database } from '../runtime/database.ts';

export interface EvaluationScope {
  run?: string;
  /** An ISO time. */
  since?: string;
}

function scopeOf({ run, since = '' }: EvaluationScope): { sql: string; values: string[] } {
  return run === undefined
    ? { sql: 'time >= ?', values: [since] }
    : { sql: 'time >= ? AND run = ?', values: [since, run] };
}

function toolFigures(database: Database, scope: EvaluationScope): ToolFigures[] {
  const { sql, values } = scopeOf(scope);
  return database.all<ToolFigures>(
    `SELECT tool, count(*) AS calls, total(failed) AS failures, total(failed) / count(*) AS failure_rate,
       total(ms) AS total_ms, avg(ms) AS mean_ms, max(ms) AS slowest_ms
     FROM (SELECT coalesce(payload ->> 'name', '(unnamed)') AS tool, payload ->> 'is_error' AS failed,
             payload ->> 'duration_ms' AS ms
           FROM events WHERE kind = 'tool.result' AND ${sql} AND json_valid(payload))
     GROUP BY tool ORDER BY calls DESC, tool`,
    ...values,
  );
}

function modelFigures(database: Database, scope: EvaluationScope): ModelFigures[] {
  const { sql, values } = scopeOf(scope);
  const rows = database.all<ModelFigures>(
    `SELECT coalesce(nullif(model, ''), '(unknown)') AS model, count(*) AS calls,
       total(input_tokens) AS input_tokens, total(output_tokens) AS output_tokens,
       total(cached_input_tokens) / max(total(input_tokens), 1) AS cache_share,
       sum(usd) AS cost_usd, count(*) - count(usd) AS unpriced_calls, max(estimated) AS estimated,
       avg(ms) AS mean_latency_ms, max(ms) AS slowest_ms
     FROM model_calls JOIN (
       SELECT seq, time, iif(json_valid(payload), payload ->> 'duration_ms', NULL) AS ms FROM events
     ) USING (seq)
     WHERE ${sql} GROUP BY model ORDER BY calls DESC, model`,
    ...values,
  );
  return rows.map((row) => ({ ...row, estimated: Boolean(row.estimated) }));
}

/** Scores recorded work, per tool and per model. It reads the journal and calls nothing. */
export function evaluateJournal(database: Database, scope: EvaluationScope): Evaluation {
  return { tools: toolFigures(database, scope), models: modelFigures(database, scope) };
}
