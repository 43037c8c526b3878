import type { LearningEntryType } from '../../src-shared/events/learning.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type {
  EvalCase,
  LearningCost,
  LearningEntry,
  LearningNotice,
  Rule,
  ScoredTask,
} from '../../src-shared/learning.ts';
import { addSpend, NO_SPEND, type SpendTotal } from '../../src-shared/model.ts';
import { type Clock, isoTime } from '../system/clock.ts';
import type { SqlValue } from '../runtime/database.ts';
import type { Storage } from '../runtime/storage.ts';
import { spendOf } from './cost.ts';

const COST_KEY = 'learning.cost';
/** The journal sequence through which the repairs' calls are in the cost. */
const REPAIRS_COUNTED_KEY = 'learning.repairs_counted';
const READERS = 'learning_reads JOIN learning_tasks ON seq = task WHERE rule = ?';

/** All that learning keeps, in the agent's own database. */
export class Ledger {
  readonly store: Storage;
  readonly clock: Clock;

  constructor(store: Storage, clock: Clock) {
    this.store = store;
    this.clock = clock;
  }

  now(): string {
    return isoTime(this.clock.now());
  }

  /** Oldest first. */
  rules(): Rule[] {
    return this.#records('learning_rules ORDER BY rowid');
  }

  /** The rules that an agent can read, oldest first. */
  liveRules(): Rule[] {
    return this.#records<Rule>(`learning_rules WHERE status != 'retired' ORDER BY rowid`).filter(
      (rule) => !rule.switched_off,
    );
  }

  rule(id: string): Rule | undefined {
    return this.#records<Rule>('learning_rules WHERE id = ?', id)[0];
  }

  saveRule(rule: Rule): void {
    this.#save('learning_rules', { id: rule.id, status: rule.status }, rule);
  }

  notice(id: string): LearningNotice | undefined {
    return this.#records<LearningNotice>('learning_notices WHERE id = ?', id)[0];
  }

  /** Oldest first. */
  pendingNotices(): LearningNotice[] {
    return this.#records(`learning_notices WHERE status = 'pending' ORDER BY rowid`);
  }

  /** The newest notices of the same mistake. */
  noticesLike({ fingerprint }: LearningNotice): LearningNotice[] {
    return this.#records(
      'learning_notices WHERE fingerprint = ? ORDER BY rowid DESC LIMIT 200',
      fingerprint,
    );
  }

  saveNotice(notice: LearningNotice): void {
    const { id, status, fingerprint } = notice;
    this.#save('learning_notices', { id, status, fingerprint }, notice);
  }

  saveTask(task: ScoredTask): void {
    const { seq, session, kind } = task;
    this.#save('learning_tasks', { seq, session, kind }, task);
    for (const rule of task.rules_read)
      this.store.database.run('INSERT OR IGNORE INTO learning_reads VALUES (?, ?)', seq, rule);
  }

  /** Newest first, as are all lists of tasks but `readersAfter`. */
  recentTasks(limit: number): ScoredTask[] {
    return this.#records('learning_tasks ORDER BY seq DESC LIMIT ?', limit);
  }

  tasksOfSession(session: string): ScoredTask[] {
    return this.#records('learning_tasks WHERE session = ? ORDER BY seq DESC', session);
  }

  tasksOfKind(kind: string, through: number, limit: number): ScoredTask[] {
    return this.#records(
      'learning_tasks WHERE kind = ? AND seq <= ? ORDER BY seq DESC LIMIT ?',
      kind,
      through,
      limit,
    );
  }

  readers(rule: string, limit: number): ScoredTask[] {
    return this.#records(`${READERS} ORDER BY task DESC LIMIT ?`, rule, limit);
  }

  /** Oldest first. */
  readersAfter(rule: string, kind: string, after: number, limit: number): ScoredTask[] {
    return this.#records(
      `${READERS} AND task > ? AND kind = ? ORDER BY task LIMIT ?`,
      rule,
      after,
      kind,
      limit,
    );
  }

  timesRead(rule: string): number {
    return this.#count('learning_reads WHERE rule = ?', rule);
  }

  /** How many of the newest tasks there are, and how many of those read a rule. */
  readership(limit: number): { scored: number; read_a_rule: number } {
    const newest = '(SELECT seq FROM learning_tasks ORDER BY seq DESC LIMIT ?)';
    return {
      scored: this.#count(newest, limit),
      read_a_rule: this.#count(
        `${newest} WHERE EXISTS (SELECT 1 FROM learning_reads WHERE task = seq)`,
        limit,
      ),
    };
  }

  /** Newest first. */
  cases(): EvalCase[] {
    return this.#records('learning_cases ORDER BY rowid DESC');
  }

  saveCase(each: EvalCase): void {
    this.#save('learning_cases', { id: each.id, kind: each.kind }, each);
  }

  dropCase(id: string): void {
    this.store.database.run('DELETE FROM learning_cases WHERE id = ?', id);
  }

  cost(): LearningCost {
    return (
      this.store.state.get<LearningCost>(COST_KEY) ?? {
        repair: NO_SPEND,
        lookup: NO_SPEND,
        regression: NO_SPEND,
      }
    );
  }

  addCost(part: keyof LearningCost, spend: SpendTotal): void {
    if (spend.calls === 0) return;
    this.store.database.transaction(() => {
      const cost = this.cost();
      this.store.state.set(COST_KEY, { ...cost, [part]: addSpend(cost[part], spend) });
    });
  }

  /** Counts each call of these repair runs once, whenever it is asked. */
  addCostOfRepairs(runs: readonly string[]): void {
    const { database, journal, state } = this.store;
    database.transaction(() => {
      const counted = state.get<number>(REPAIRS_COUNTED_KEY) ?? 0;
      const events = runs
        .flatMap((run) => journal.read({ run }))
        .filter(({ seq }) => seq > counted);
      this.addCost('repair', spendOf(events));
      state.set(REPAIRS_COUNTED_KEY, journal.head().seq);
    });
  }

  record(type: LearningEntryType, summary: string, detail?: JsonObject): void {
    const { database, journal } = this.store;
    const source = type === 'rule_switch' ? 'operator' : 'harness';
    database.transaction(() => {
      const { seq } = journal.append({
        kind: 'learning.entry',
        source,
        payload: { type, summary, detail },
      });
      database.run('INSERT INTO learning_entries VALUES (?)', seq);
    });
  }

  /** The newest entries, oldest first. */
  entries(limit: number): LearningEntry[] {
    const { database, journal } = this.store;
    return database
      .all<{ seq: number }>('SELECT seq FROM learning_entries ORDER BY seq DESC LIMIT ?', limit)
      .map(({ seq }) => journal.get(seq))
      .filter((event) => event?.kind === 'learning.entry')
      .map(({ seq, time, payload }) => ({ seq, time, ...payload }))
      .reverse();
  }

  #records<Value>(from: string, ...values: SqlValue[]): Value[] {
    return this.store.database
      .all<{ record: string }>(`SELECT record FROM ${from}`, ...values)
      .map(({ record }) => JSON.parse(record) as Value);
  }

  #count(from: string, ...values: SqlValue[]): number {
    return (
      this.store.database.get<{ count: number }>(`SELECT count(*) AS count FROM ${from}`, ...values)
        ?.count ?? 0
    );
  }

  /** An update keeps the row's place in the order. */
  #save(table: string, indexed: Record<string, SqlValue>, record: object): void {
    const row = { ...indexed, record: JSON.stringify(record) };
    const columns = Object.keys(row);
    const updates = columns.slice(1).map((column) => `${column} = excluded.${column}`);
    this.store.database.run(
      `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()})
       ON CONFLICT DO UPDATE SET ${updates.join()}`,
      ...Object.values(row),
    );
  }
}
