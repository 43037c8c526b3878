import type { ArgsOf } from '../../src-shared/ipc/index.ts';
import type { OperatorStatus } from '../../src-shared/ipc/timeline.ts';
import type { Agent } from '../host/agent.ts';
import { isFinished, wasRead } from '../runtime/run-result.ts';
import type { Storage } from '../runtime/storage.ts';

function messageStatus(store: Storage, messageSeq: number): OperatorStatus['message'] {
  const message = store.journal.get(messageSeq);
  const run = store.runs.get(message?.run ?? '');
  if (!message || !run) return null;
  if (wasRead(store, message)) return 'read';
  if (!isFinished(run)) return 'sent';
  return message.want === null ? 'missed' : 'passed-on';
}

/** The run that the owner's next message would go to, and whether their last one was read. */
export function operatorStatus(
  { store }: Agent,
  { run, want, preferRun, messageSeq }: Omit<ArgsOf<'operator.status'>, 'agentId'>,
): OperatorStatus {
  const live = store.runs
    .list({ statuses: ['running', 'waiting'] })
    .filter(({ id, subject }) => (run ?? id) === id && (want ?? subject.want) === subject.want);
  const chosen =
    live.find(({ id }) => id === preferRun) ??
    live.find(({ status }) => status === 'running') ??
    live[0];
  const message = messageSeq === undefined ? null : messageStatus(store, messageSeq);
  if (!chosen) return { run: null, message };
  const { id, title, requestedMode: mode } = chosen;
  const messaged = store.journal.messagesTo(id).some(({ kind }) => kind === 'operator.message');
  const hasAsked = store.inbox
    .list()
    .some(({ kind, runId }) => kind === 'question' && runId === id);
  return { run: { id, title, mode, messaged, hasAsked }, message };
}
