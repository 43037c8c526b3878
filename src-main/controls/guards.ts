import { InputError, messageOf } from '../../src-shared/failure.ts';
import type { AnyControl, ControlCall } from '../runtime/control.ts';
import { type Rewrite, rewriteCall, rewriteResult } from './boundary-text.ts';
import { recordDecision, refuse } from './decision.ts';

export type GuardVerdict =
  | { action: 'allow' }
  | { action: 'block'; reason: string }
  /** `texts` replaces what was checked, one for one. */
  | { action: 'transform'; reason: string; texts: string[] };

/** Judges all the text that crosses a boundary: a goal, a prompt, a reply, arguments or a result. */
export interface Guard {
  name: string;
  check(texts: readonly string[]): GuardVerdict;
}

export interface GuardOptions {
  /** Lets the call through when the guard itself throws. */
  failOpen?: boolean;
}

/** A guard in its place, and the name that its decisions are recorded under. */
type Screening = { name: string; guard: Guard; options: GuardOptions };

function judge(guard: Guard, texts: string[], { failOpen }: GuardOptions): GuardVerdict {
  try {
    const verdict = guard.check(texts);
    const whole =
      verdict.action === 'transform'
        ? verdict.texts.length === texts.length
        : ['allow', 'block'].includes(verdict.action);
    if (!whole) throw new Error('it gave no usable verdict');
    return verdict;
  } catch (error) {
    return failOpen
      ? { action: 'allow' }
      : { action: 'block', reason: `the guard failed (${messageOf(error)})` };
  }
}

function screen<Value>(
  call: ControlCall,
  { name, guard, options }: Screening,
  value: Value,
  rewritten: (rewrite: Rewrite) => Value,
): Value {
  const texts: string[] = [];
  rewritten((text) => (texts.push(text), text));
  const verdict = judge(guard, texts, options);
  if (verdict.action === 'block')
    throw refuse(call, name, 'guard_blocked', `Blocked by ${name}: ${verdict.reason}`);
  recordDecision(
    call,
    name,
    verdict.action,
    verdict.action === 'allow' ? 'Nothing found.' : verdict.reason,
  );
  if (verdict.action === 'allow') return value;
  let position = 0;
  return rewritten(() => verdict.texts[position++] ?? '');
}

/** Checks what goes in: a run's goal, a model's whole prompt, or a tool's arguments. */
export function inputGuard(guard: Guard, options: GuardOptions = {}): AnyControl {
  const name = `input guard ${guard.name}`;
  return {
    name,
    wrap: async (call, next) =>
      next(screen(call, { name, guard, options }, call, (rewrite) => rewriteCall(call, rewrite))),
  };
}

/** Checks what comes out: a run's result, a model's reply with its calls, or a tool's result. */
export function outputGuard(guard: Guard, options: GuardOptions = {}): AnyControl {
  const name = `output guard ${guard.name}`;
  return {
    name,
    async wrap(call, next) {
      const result = await next(call);
      return screen(call, { name, guard, options }, result, (rewrite) =>
        rewriteResult(call.boundary, result, rewrite),
      );
    },
  };
}

export function blockPattern(pattern: RegExp): Guard {
  return {
    name: 'pattern',
    // Unlike `test`, `search` keeps no position between calls for a pattern with the g flag.
    check: (texts) =>
      texts.some((text) => text.search(pattern) >= 0)
        ? { action: 'block', reason: 'the text matches a blocked pattern' }
        : { action: 'allow' },
  };
}

export function maxLength(characters: number): Guard {
  // No length is over NaN, so that guard would pass everything.
  if (!(characters >= 0))
    throw new InputError('bad_limit', `maxLength needs a number of 0 or more, not ${characters}.`);
  return {
    name: 'length',
    check(texts) {
      const total = texts.reduce((sum, text) => sum + text.length, 0);
      return total > characters
        ? { action: 'block', reason: `${total} characters is over the limit of ${characters}` }
        : { action: 'allow' };
    },
  };
}
