import { InputError } from '../../src-shared/failure.ts';
import type { Approval } from '../../src-shared/controls.ts';
import { oneLine } from '../../src-shared/format.ts';
import { toolIntent } from '../../src-shared/sentences/tool.ts';
import type { ToolInvocation } from '../runtime/control.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { isFinished } from '../runtime/run-result.ts';
import type { Storage } from '../runtime/storage.ts';
import { recordDecision } from './decision.ts';

interface ApprovalRow {
  run: string;
  tool: string;
  verdict: 'approved' | 'denied' | null;
  comment: string | null;
}

const noticeKey = (id: string): string => `approval:${id}`;

function idOf({ effectKey, tool, arguments: args }: ToolInvocation): string {
  return sha256(JSON.stringify([effectKey, tool.name, args])).slice(0, 12);
}

/** The owner's verdicts on single tool calls. Each is bound to one call and its exact arguments. */
export class Approvals {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** What the owner said about this call, if anything. */
  answer(call: ToolInvocation): Pick<ApprovalRow, 'verdict' | 'comment'> | undefined {
    const row = this.#row(idOf(call));
    return row?.verdict ? row : undefined;
  }

  /** Puts the call in the inbox, once. Returns the id to answer it by. */
  ask(call: ToolInvocation): string {
    const { database, inbox, runs } = this.#storage;
    const { run, tool } = call;
    const id = idOf(call);
    if (this.#row(id)) return id;
    recordDecision(call, 'tool policy', 'ask', 'The owner is asked first.');
    database.transaction(() => {
      database.run('INSERT INTO approvals (id, run, tool) VALUES (?, ?, ?)', id, run.id, tool.name);
      inbox.raise({
        key: noticeKey(id),
        kind: 'approval',
        title: `May it ${toolIntent(tool.name, call.arguments)}?`,
        body: `“${oneLine(runs.get(run.id)?.title ?? 'The run', 80)}” waits until you approve or deny it. Either answer reports the run as Supported.`,
        needsOwner: true,
        runId: run.id,
        want: run.subject.want,
        round: run.subject.round,
        data: { approvalId: id, tool: tool.name, arguments: call.arguments },
      });
    });
    return id;
  }

  /** Takes back an unanswered ask, because the policy no longer asks. */
  withdraw(call: ToolInvocation): void {
    this.#withdraw(idOf(call));
  }

  /** Takes back the asks of runs that ended while they waited. */
  withdrawOrphans(): void {
    const { database, runs } = this.#storage;
    const open = 'SELECT id, run FROM approvals WHERE verdict IS NULL';
    for (const { id, run } of database.all<{ id: string; run: string }>(open)) {
      const record = runs.get(run);
      if (!record || isFinished(record)) this.#withdraw(id);
    }
  }

  pending(): Approval[] {
    this.withdrawOrphans();
    return this.#storage.inbox
      .list()
      .filter(({ kind }) => kind === 'approval')
      .map(({ data, runId, raisedAt }) => ({ ...data, runId, raisedAt }) as Approval);
  }

  decide(id: string, approved: boolean, comment?: string): void {
    const { database, journal, inbox, runs, redactor } = this.#storage;
    const verdict = approved ? 'approved' : 'denied';
    this.withdrawOrphans();
    database.transaction(() => {
      const row = this.#row(id);
      if (!row)
        throw new InputError(
          'unknown_approval',
          `No call waits under the id ${id}. The inbox lists those that do.`,
        );
      if (row.verdict)
        throw new InputError('already_decided', `That call was already ${row.verdict}.`);
      database.run(
        'UPDATE approvals SET verdict = ?, comment = ? WHERE id = ?',
        verdict,
        redactor.scrub(comment ?? null),
        id,
      );
      const run = runs.get(row.run);
      const message = [`The operator ${verdict} the ${row.tool} call.`, comment]
        .filter(Boolean)
        .join(' ');
      journal.append({
        ...run?.subject,
        run: row.run,
        parentRun: run?.parentRun,
        kind: 'operator.message',
        source: 'operator',
        payload: { message, approval: { id, approved } },
      });
      inbox.clear(noticeKey(id));
    });
  }

  #withdraw(id: string): void {
    const { database, inbox } = this.#storage;
    if (this.#row(id)?.verdict !== null) return;
    database.transaction(() => {
      database.run('DELETE FROM approvals WHERE id = ? AND verdict IS NULL', id);
      inbox.clear(noticeKey(id));
    });
  }

  #row(id: string): ApprovalRow | undefined {
    return this.#storage.database.get<ApprovalRow>(
      'SELECT run, tool, verdict, comment FROM approvals WHERE id = ?',
      id,
    );
  }
}
