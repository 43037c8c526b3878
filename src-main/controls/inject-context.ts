import type { AnyControl } from '../runtime/control.ts';

/** Makes outside text safe to put in a goal or in instructions that context is injected into. */
export function escapeBraces(text: string): string {
  return text.replace(/[{}]/g, '$&$&');
}

function fill(template: string, context: ReadonlyMap<string, unknown>): string {
  return template.replace(/\{\{|\}\}|\{([\w.-]+)\}/g, (match, key: string | undefined) => {
    if (key === undefined) return match.slice(1);
    if (!context.has(key)) return match;
    const value = context.get(key);
    return typeof value === 'string' ? value : JSON.stringify(value);
  });
}

/**
 * Fills `{key}` from the run's context: in the goal when it wraps a run, and in the instructions
 * when it wraps model calls. Tool results are never filled, so a page cannot ask for a value.
 */
export function injectContext(): AnyControl {
  return {
    name: 'injectContext',
    ownRunOnly: true,
    wrap(call, next) {
      const { context } = call.run;
      if (call.boundary === 'run') return next({ ...call, goal: fill(call.goal, context) });
      if (call.boundary === 'tool') return next(call);
      return next({
        ...call,
        request: { ...call.request, system: fill(call.request.system, context) },
      });
    },
  };
}
