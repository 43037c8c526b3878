import { create } from 'zustand';
import {
  DEFAULT_REHEARSAL_WANTS,
  type Rehearsal,
  type RehearsalWants,
} from '../../../src-shared/audit-evaluation.ts';
import { type Problem, toProblem } from '../../../src-shared/failure.ts';
import type { Progress } from '../../../src-shared/ipc/bridge.ts';
import { call, onProgress } from '../../lib/ipc.ts';
import { cancelJob } from '../../lib/use-action.ts';

interface RehearsalState {
  /** Undefined until the owner chooses. */
  chosen?: string[];
  wants: RehearsalWants;
  /** Present while one runs. */
  jobId?: string;
  progress?: Progress;
  result?: Rehearsal;
  problem?: Problem;
}

/** A rehearsal takes minutes and costs money, so it outlasts a visit to another screen. */
export const useRehearsal = create<RehearsalState>(() => ({ wants: DEFAULT_REHEARSAL_WANTS }));

export function chooseForRehearsal(chosen: string[]): void {
  if (!useRehearsal.getState().jobId) useRehearsal.setState({ chosen });
}

export async function startRehearsal(agentIds: string[]): Promise<void> {
  const { wants, jobId: running } = useRehearsal.getState();
  if (running) return;
  const jobId = crypto.randomUUID();
  useRehearsal.setState({ jobId, problem: undefined, result: undefined });
  const stopListening = onProgress(jobId, (progress) => useRehearsal.setState({ progress }));
  try {
    useRehearsal.setState({ result: await call('rehearsal.run', { agentIds, wants, jobId }) });
  } catch (error) {
    const problem = toProblem(error);
    if (problem.code !== 'cancelled') useRehearsal.setState({ problem });
  } finally {
    stopListening();
    useRehearsal.setState({ jobId: undefined, progress: undefined });
  }
}

export function cancelRehearsal(): void {
  const { jobId } = useRehearsal.getState();
  if (jobId) cancelJob(jobId);
}
