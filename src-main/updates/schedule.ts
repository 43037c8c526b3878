import type { State } from '../runtime/storage.ts';

const CHECKED_AT = 'updates.checked_at';
const DEFAULT_GAP_SECONDS = 3600;

export function checksAreOn(env: NodeJS.ProcessEnv): boolean {
  return !/^(0|off|false|no|disabled)$/i.test(env.TOLL_HARNESS_UPDATE_CHECK?.trim() ?? '');
}

export function gapMs(env: NodeJS.ProcessEnv): number {
  const seconds = Number(env.TOLL_HARNESS_UPDATE_CHECK_SECONDS?.trim() || NaN);
  return 1000 * (Number.isFinite(seconds) && seconds >= 0 ? seconds : DEFAULT_GAP_SECONDS);
}

export function isCheckDue(state: State, env: NodeJS.ProcessEnv, now: number): boolean {
  const last = state.get<number>(CHECKED_AT);
  // A time in the future means that the clock was set back.
  return last === undefined || last > now || now - last >= gapMs(env);
}

export function noteCheck(state: State, now: number): void {
  state.set(CHECKED_AT, now);
}
