import type { Dispatch, SourceContext } from '../../work.ts';
import { stepPath } from '../paths.ts';
import { cutTo, oneLine } from '../../../bench/wire.ts';
import type { StepTask } from './look.ts';

const LONGEST_REASON = 280;
const LONGEST_MESSAGE = 4000;

/** Tells the bench the worker's status. It does not change whose turn it is. */
export async function reportStatus(
  write: Dispatch['write'],
  { deal, step, statusRound }: StepTask,
  status: { state: 'running' } | { state: 'parked'; reason: string; cause?: 'runtime' },
): Promise<void> {
  if (statusRound === undefined) return;
  const reason = 'reason' in status && { reason: oneLine(status.reason, LONGEST_REASON) };
  await write(`status:${status.state}`, {
    action: 'worker_status',
    recovery: 'drop',
    path: `${stepPath(deal, step)}/worker-status`,
    body: { ...status, ...reason, round: statusRound },
  });
}

/** The person may never see a status's reason, so they are told on the thread too. */
export async function park(
  { deals }: SourceContext,
  write: Dispatch['write'],
  task: StepTask,
  why: { reason: string; toPerson: string; cause?: 'runtime' },
): Promise<void> {
  const { toPerson, ...status } = why;
  await reportStatus(write, task, { state: 'parked', ...status });
  const words = cutTo(toPerson, LONGEST_MESSAGE);
  const reply = await write('parked:message', {
    action: 'post_step_message',
    recovery: 'resend',
    path: `${stepPath(task.deal, task.step)}/messages`,
    body: { reply: words },
  });
  if (reply.ok)
    deals.record(
      task,
      'deal.message',
      { step_id: task.step, who: 'agent', text: words },
      reply.key,
    );
}
