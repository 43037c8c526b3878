import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import { type Problem, toProblem } from '../../src-shared/failure.ts';
import type { Scope } from '../../src-shared/ipc/bridge.ts';
import type { ArgsOf, CommandName, ResultOf } from '../../src-shared/ipc/index.ts';
import { isObject } from '../../src-shared/json.ts';
import { call, onChange } from './ipc.ts';
import { oneAtATime } from './one-at-a-time.ts';

export interface Query<Value> {
  /** Undefined until the first answer. It stays in place while a newer one is fetched. */
  data: Value | undefined;
  problem: Problem | undefined;
  refresh(): void;
}

/**
 * Loads again whenever `key`, `variant` or one of the scopes changes. Only a new key discards the
 * last answer meanwhile. A null key loads nothing.
 */
export function useLoad<Value>(
  key: string | null,
  load: () => Promise<Value>,
  refreshOn: readonly Scope[] = [],
  variant = '',
): Query<Value> {
  const [answer, setAnswer] = useState<{ key: string; data?: Value; problem?: Problem }>();
  const reload = useRef<() => void>(undefined);
  const loadLatest = useEffectEvent(load);
  const scopes = JSON.stringify(refreshOn);

  useEffect(() => {
    if (key === null) return;
    let current = true;
    const run = oneAtATime(async () => {
      if (!current) return;
      try {
        const data = await loadLatest();
        if (current) setAnswer({ key, data });
      } catch (error) {
        const problem = toProblem(error);
        if (current) setAnswer((last) => ({ ...(last?.key === key && last), key, problem }));
      }
    });
    reload.current = run;
    run();
    const stop = onChange(JSON.parse(scopes) as Scope[], run);
    return () => {
      current = false;
      stop();
    };
  }, [key, scopes, variant]);

  const refresh = useCallback(() => reload.current?.(), []);
  const { data, problem } = answer?.key === key ? answer : {};
  return { data, problem, refresh };
}

/**
 * A command's answer, kept fresh by push: by default whenever the agent named in `args` changes.
 * Null arguments ask nothing.
 */
export function useQuery<Name extends CommandName>(
  name: Name,
  args: ArgsOf<Name> | null,
  options: { refreshOn?: readonly Scope[] } = {},
): Query<ResultOf<Name>> {
  const given: unknown = args;
  const agentId = isObject(given) ? given.agentId : undefined;
  return useLoad(
    args && JSON.stringify([name, args]),
    () => call(name, args as ArgsOf<Name>),
    options.refreshOn ?? (typeof agentId === 'string' ? [`agent:${agentId}`] : []),
  );
}
