import type { JsonObject } from '../../src-shared/json.ts';
import type { ModelRequest, ToolCall } from '../../src-shared/model.ts';
import type { Capability, Ending, ToolOutcome } from './capability.ts';
import type { ModelReply } from './rail.ts';
import type { RunHandle } from './run-handle.ts';

interface BoundaryCall {
  run: RunHandle;
  signal: AbortSignal;
}

export interface RunCall extends BoundaryCall {
  boundary: 'run';
  goal: string;
}

export interface ModelCall extends BoundaryCall {
  boundary: 'model';
  request: ModelRequest;
}

export interface ToolInvocation extends BoundaryCall {
  boundary: 'tool';
  tool: Capability;
  callId: string;
  effectKey: string;
  arguments: JsonObject;
}

export type ControlCall = RunCall | ModelCall | ToolInvocation;

export type Next<Call, Result> = (call: Call) => Promise<Result>;

interface Named {
  name: string;
  /** Keeps a model or tool control from applying to the run's sub-agents too. */
  ownRunOnly?: boolean;
}

/** Middleware: it may change the call, refuse it, repeat it, or change what comes back. */
export interface Control<Call extends ControlCall, Result> extends Named {
  wrap(call: Call, next: Next<Call, Result>): Promise<Result>;
}

/** A control that fits all three slots. */
export interface AnyControl extends Named {
  wrap<Call extends ControlCall, Result>(call: Call, next: Next<Call, Result>): Promise<Result>;
}

export type RunControl = Control<RunCall, Ending>;
export type ModelControl = Control<ModelCall, ModelReply>;
export interface ToolControl extends Control<ToolInvocation, ToolOutcome> {
  /** Told of every result, also of a call that never reached `wrap`: an unknown name, bad arguments. */
  onResult?(run: RunHandle, call: ToolCall, result: { output: JsonObject; isError: boolean }): void;
}

/** In each slot the first listed is outermost. */
export interface Controls {
  run?: readonly RunControl[];
  model?: readonly ModelControl[];
  tool?: readonly ToolControl[];
}

export function through<Call extends ControlCall, Result>(
  controls: readonly Control<Call, Result>[],
  call: Call,
  innermost: Next<Call, Result>,
): Promise<Result> {
  const step = async (index: number, current: Call): Promise<Result> => {
    const control = controls[index];
    return control ? control.wrap(current, (next) => step(index + 1, next)) : innermost(current);
  };
  return step(0, call);
}

/** Joins sets of controls, outermost first. An instance that is listed twice applies once. */
export function joinControls(...sets: (Controls | undefined)[]): Required<Controls> {
  return {
    run: [...new Set(sets.flatMap((set) => set?.run ?? []))],
    model: [...new Set(sets.flatMap((set) => set?.model ?? []))],
    tool: [...new Set(sets.flatMap((set) => set?.tool ?? []))],
  };
}

/** What a sub-agent takes over from its parent, so that it spends the same budgets. */
export function inheritedControls({ model, tool }: Required<Controls>): Controls {
  const passesOn = (control: Named): boolean => !control.ownRunOnly;
  return { model: model.filter(passesOn), tool: tool.filter(passesOn) };
}
