import type { JsonObject } from '../../../src-shared/json.ts';
import type { ToolControl } from '../../runtime/control.ts';
import type { RunHandle } from '../../runtime/run-handle.ts';
import { defaultPolicies } from './built-in.ts';
import { type Policy, watchAll } from './policy.ts';

type Observer = (eventType: 'tool.call' | 'tool.result', payload: JsonObject) => void;

function observerOf(run: RunHandle, policies: readonly Policy[]): Observer {
  const see = watchAll(policies);
  let sequence = 0;
  return (event_type, payload) => {
    for (const { finding, isNew } of see({ event_type, sequence: sequence++, payload })) {
      const { policy, reason, tool, count } = finding;
      if (isNew) run.record('policy.decision', { policy, action: 'flag', reason, tool, count });
    }
  };
}

/**
 * Watches each wake's tool calls, before redaction, and records a finding as a `policy.decision`.
 * It changes no call and no result, so the model never learns of it.
 */
export function livePolicies(policies: readonly Policy[] = defaultPolicies()): ToolControl {
  const observers = new WeakMap<RunHandle, Observer>();
  return {
    name: 'policies',
    wrap: (call, next) => next(call),
    onResult(run, call, { output, isError }) {
      const observe = observers.get(run) ?? observerOf(run, policies);
      observers.set(run, observe);
      const about = { name: call.name, call_id: call.id };
      observe('tool.call', { ...about, arguments: call.arguments });
      observe('tool.result', { ...about, status: isError ? 'error' : 'ok', result: output });
    },
  };
}
