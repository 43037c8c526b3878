import type { RunEvents } from '../../src-shared/events/run.ts';
import { Failure } from '../../src-shared/failure.ts';
import type { ControlCall, ToolInvocation } from '../runtime/control.ts';
import type { RunHandle } from '../runtime/run-handle.ts';

type Action = RunEvents['control.decision']['action'];

/** A control said no. A tool call returns it to the model as an error; elsewhere it fails the run. */
export class Refusal extends Failure {
  override readonly name: string = 'Refusal';

  constructor(code: string, message: string) {
    super('attempt', code, message);
  }
}

export function recordDecision(
  call: ToolInvocation | { boundary: 'run' | 'model'; run: Pick<RunHandle, 'record'> },
  control: string,
  action: Action,
  reason: string,
): void {
  const about = call.boundary === 'tool' ? { call_id: call.callId, tool: call.tool.name } : {};
  call.run.record('control.decision', {
    control,
    boundary: call.boundary,
    action,
    reason,
    ...about,
  });
}

/** Records the block, and gives the error to throw. */
export function refuse(call: ControlCall, control: string, code: string, reason: string): Refusal {
  recordDecision(call, control, 'block', reason);
  return new Refusal(code, reason);
}
