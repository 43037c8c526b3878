import type { OperatorStatus, timelineCommands } from '../../../src-shared/ipc/timeline.ts';
import { isFinished } from '../../runtime/run-result.ts';
import type { Storage } from '../../runtime/storage.ts';
import type { Handlers } from '../../desktop/desktop.ts';

function fateOf({ journal, runs }: Storage, messageSeq: number): OperatorStatus['message'] {
  const message = journal.get(messageSeq);
  const run = runs.get(message?.run ?? '');
  if (!message?.run_seq || !run) return null;
  const [request] = journal.read({
    run: run.id,
    kinds: ['model.request'],
    newestFirst: true,
    limit: 1,
  });
  if (request && request.payload.read_through >= message.run_seq) return 'read';
  return isFinished(run) ? 'missed' : 'sent';
}

export const timelineHandlers: Handlers<typeof timelineCommands> = {
  'timeline.page': async ({ agentId, query }, { harness }) =>
    (await harness.agent(agentId)).timeline.page(query),
  'timeline.detail': async ({ agentId, seq, brief }, { harness }) =>
    (await harness.agent(agentId)).timeline.detail(seq, { brief }),

  async 'operator.status'({ agentId, run, want, preferRun, messageSeq }, { harness }) {
    const { store } = await harness.agent(agentId);
    const live = store.runs
      .list({ statuses: ['running', 'waiting'] })
      .filter(({ id, subject }) => (run ?? id) === id && (want ?? subject.want) === subject.want);
    const chosen =
      live.find(({ id }) => id === preferRun) ??
      live.find(({ status }) => status === 'running') ??
      live[0];
    const message = messageSeq === undefined ? null : fateOf(store, messageSeq);
    if (!chosen) return { run: null, message };
    const { id, title, requestedMode: mode } = chosen;
    const messaged = store.journal.messagesTo(id).some(({ kind }) => kind === 'operator.message');
    return { run: { id, title, mode, messaged }, message };
  },

  async 'operator.message'({ agentId, runId, message }, { harness }) {
    return (await (await harness.agent(agentId)).operator.message(runId, message)).seq;
  },
};
