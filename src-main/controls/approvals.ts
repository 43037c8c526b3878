import { InputError } from '../../src-shared/failure.ts';
import type { Approval } from '../../src-shared/controls.ts';
import type { ToolInvocation } from '../runtime/control.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { Storage } from '../runtime/storage.ts';
import { recordDecision } from './decision.ts';

interface ApprovalRow {
  run: string;
  tool: string;
  verdict: 'approved' | 'denied' | null;
  comment: string | null;
}

const noticeKey = (id: string): string => `approval:${id}`;

/** The owner's verdicts on single tool calls. Each is bound to one call and its exact arguments. */
export class Approvals {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** The verdict on this call. The first time, it puts the call in the inbox. */
  ask(call: ToolInvocation): { id: string } & Pick<ApprovalRow, 'verdict' | 'comment'> {
    const { database, inbox } = this.#storage;
    const { run, tool } = call;
    const id = sha256(JSON.stringify([call.effectKey, tool.name, call.arguments])).slice(0, 12);
    const row = this.#row(id);
    if (row) return { id, ...row };
    recordDecision(call, 'tool policy', 'ask', 'The owner is asked first.');
    database.transaction(() => {
      database.run('INSERT INTO approvals (id, run, tool) VALUES (?, ?, ?)', id, run.id, tool.name);
      inbox.raise({
        key: noticeKey(id),
        kind: 'approval',
        title: `Allow this ${tool.name} call?`,
        body: 'The run waits until you approve or deny it. Either answer reports the run as Supported.',
        needsOwner: true,
        runId: run.id,
        want: run.subject.want,
        round: run.subject.round,
        data: { approvalId: id, tool: tool.name, arguments: call.arguments },
      });
    });
    return { id, verdict: null, comment: null };
  }

  pending(): Approval[] {
    return this.#storage.inbox
      .list()
      .filter(({ kind }) => kind === 'approval')
      .map(({ data, runId, raisedAt }) => ({ ...data, runId, raisedAt }) as Approval);
  }

  decide(id: string, approved: boolean, comment?: string): void {
    const { database, journal, inbox, runs, redactor } = this.#storage;
    const verdict = approved ? 'approved' : 'denied';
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

  #row(id: string): ApprovalRow | undefined {
    return this.#storage.database.get<ApprovalRow>(
      'SELECT run, tool, verdict, comment FROM approvals WHERE id = ?',
      id,
    );
  }
}
