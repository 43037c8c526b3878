import { suspends } from '../../../src-shared/failure.ts';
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
    async wrap(call, next) {
      const observe = observers.get(call.run) ?? observerOf(call.run, policies);
      observers.set(call.run, observe);
      const about = { name: call.tool.name, call_id: call.callId };
      observe('tool.call', { ...about, arguments: call.arguments });
      const outcome = await next(call).catch((error: unknown) => {
        const isResult = !suspends(error) && !call.signal.aborted;
        if (isResult) observe('tool.result', { ...about, status: 'error' });
        throw error;
      });
      const failed = outcome.isError === true || outcome.output.ok === false;
      observe('tool.result', { ...about, status: failed ? 'error' : 'ok', result: outcome.output });
      return outcome;
    },
  };
}
