import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { isEmpty, number, omit, text } from '../../../bench/wire.ts';

/** The bench's reply about a plan draft, which has one shape for reads, writes and refusals. */
export type Draft = JsonObject;

export type Standing =
  /** `until` is epoch milliseconds, and undefined when the bench's time cannot be read. */
  | { is: 'paused'; until: number | undefined; reason: string }
  | { is: 'closed'; failed: boolean; reason: string }
  | { is: 'ready' }
  | { is: 'blank' }
  | { is: 'ours-to-fix'; problems: JsonObject[] }
  | { is: 'others-to-fix'; reason: string };

/** `form` is always there, blank or not; only `draft` tells which. */
export const holdsForm = (draft: Draft): boolean => !isEmpty(draft.draft);

export function problemKey(row: JsonObject): string {
  return text(row.key) ?? [row.step, row.slot ?? row.path, row.problem].map(text).join(':');
}

function valueAt(form: unknown, path: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
  return path.split('.').reduce(step, { form });
}

/** The agent's rows: its problems, its next fix, and each required blank that is still blank. */
export function agentProblems(draft: Draft): JsonObject[] {
  const named = rows([...rows(draft.problems), draft.next_fix]).filter(
    (row) => (text(row.who_fixes) ?? 'agent') === 'agent',
  );
  const blanks = rows(draft.blanks).flatMap(({ path, required, question }) => {
    const where = text(path);
    if (required !== true || !where || named.some((row) => row.path === where)) return [];
    const parent = valueAt(draft.form, where.replace(/\.[^.]*$/, ''));
    // The bench repeats its blanks for steps that the form may not have, and it fills in the
    // `who` step by itself.
    if (parent === undefined || object(parent).verb === 'who') return [];
    return isEmpty(valueAt(draft.form, where)) ? [{ path, problem: 'empty', say: question }] : [];
  });
  return [...new Map([...named, ...blanks].map((row) => [problemKey(row), row])).values()];
}

function pauseOf(draft: Draft, now: number): Standing | undefined {
  const until = Date.parse(String(draft.paused_until));
  const refusedAsPaused = [draft.code, draft.error].includes('draft_paused');
  if (isEmpty(draft.paused_until) ? !refusedAsPaused : until <= now) return undefined;
  const reason = text(draft.paused_reason) ?? 'no reason given';
  return { is: 'paused', until: Number.isNaN(until) ? undefined : until, reason };
}

function closureOf(draft: Draft): Standing | undefined {
  if (draft.closed) {
    const reason =
      text(draft.closed) ?? text(object(draft.closed).reason) ?? 'The draft is closed.';
    const failed = JSON.stringify([draft.closed, draft.error, draft.code]).includes('plan_failed');
    return { is: 'closed', failed, reason };
  }
  const spent = [draft.rounds, draft.heat_filings].some((each) => number(object(each).left) === 0);
  // A ready draft needs no further round, only its signature.
  if (!spent || draft.ready === true) return undefined;
  return { is: 'closed', failed: false, reason: 'The bench allows no more rounds on this plan.' };
}

export function standingOf(draft: Draft, now: number): Standing {
  // A paused draft also says that it is closed and out of rounds, so the pause is tested first.
  const stop = pauseOf(draft, now) ?? closureOf(draft);
  if (stop) return stop;
  if (draft.ready === true) return { is: 'ready' };
  if (!holdsForm(draft)) return { is: 'blank' };
  const problems = agentProblems(draft);
  if (problems.length > 0) return { is: 'ours-to-fix', problems };
  const reason = text(rows(draft.problems)[0]?.say) ?? 'The bench has not marked the plan ready.';
  return { is: 'others-to-fix', reason };
}

/** What makes a draft new work for the loop guard. No draft and a blank one are the same work. */
export function stateOfDraft(draft: Draft | undefined): JsonObject {
  if (!draft || !holdsForm(draft)) return { blank: true };
  return {
    problems: rows(draft.problems).map(problemKey).sort(),
    next_fix: draft.next_fix ? problemKey(object(draft.next_fix)) : null,
    ready: draft.ready === true,
  };
}

/** The bench repeats each question for every step; the model reads it once. */
export function questionsOf(draft: Draft): JsonObject[] {
  const questions = rows(draft.blanks).map((blank): [string, JsonObject] => {
    const path = String(blank.path).replace(/\.\d+(?=\.|$)/, '.N');
    return [path, { ...omit(blank, blank.note === blank.question ? ['note'] : []), path }];
  });
  return questions
    .filter(([path], index) => questions.findIndex(([first]) => first === path) === index)
    .map(([, question]) => question);
}

/** A problem that keeps coming back is a stall, even with other rounds in between. */
const STALL_AT = 3;

/** `earlier` holds the problem keys of each round already answered. */
export function stalledOn(problems: JsonObject[], earlier: string[][]): JsonObject | undefined {
  const timesSeen = (key: string): number =>
    earlier.filter((keys) => keys.includes(key)).length + 1;
  return problems.find((row) => timesSeen(problemKey(row)) >= STALL_AT);
}
