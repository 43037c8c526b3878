import { randomBytes } from 'node:crypto';
import { oneLine } from '../../src-shared/format.ts';
import {
  type LearningNotice,
  type ResolutionKind,
  type ScoredTask,
  workName,
} from '../../src-shared/learning.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { captureFailure } from './eval-set.ts';
import type { Ledger } from './ledger.ts';
import { toScope } from './scopes.ts';
import { signaturesOf } from './signals.ts';

const BREAKER = { notices: 5, windowMs: 600_000 };
const BREAKER_KEY = 'learning.breaker';
const BREAKER_NOTICE = 'learning:breaker';

interface Breaker {
  /** When each notice in the window was posted, in epoch milliseconds. */
  posted: number[];
  tripped: boolean;
}

const LEADS: Record<string, string> = {
  refusal: 'The bench refused it',
  sent_back: 'The person sent it back',
  parked: 'It was parked',
  failed: 'It failed',
  deal_failed: 'The deal ended badly',
};

function summaryOf({ faults }: ScoredTask): string {
  const last = faults.at(-1);
  if (!last) return 'Its tool calls kept failing or repeating.';
  return `${LEADS[last.cause.split(':')[0] ?? '']}: ${oneLine(last.message, 240)}`;
}

function newNotice(ledger: Ledger, task: ScoredTask): LearningNotice {
  const created = ledger.now();
  const signatures = signaturesOf(task);
  return {
    id: `n-${created.replace(/\D/g, '').slice(0, 14)}-${randomBytes(4).toString('hex')}`,
    created_at: created,
    severity: task.alerts.some(({ condition }) => condition === 'breach') ? 'breach' : 'trend',
    summary: summaryOf(task),
    signatures,
    fingerprint: sha256(JSON.stringify([task.kind, signatures, task.faults])),
    recommended_scope: toScope(workName(task.kind)),
    task,
    status: 'pending',
    repairs: [],
  };
}

export function resolveNotice(
  ledger: Ledger,
  notice: LearningNotice,
  resolution: { kind: ResolutionKind; note: string; rule_id?: string },
): void {
  ledger.saveNotice({
    ...notice,
    status: 'acknowledged',
    resolution: { ...resolution, acked_at: ledger.now() },
  });
}

function resetBreaker({ store }: Ledger): void {
  store.state.set(BREAKER_KEY, undefined);
  store.inbox.clear(BREAKER_NOTICE);
}

/** Lets the breaker close once its window has emptied. */
export function reviewBreaker(ledger: Ledger): void {
  const breaker = ledger.store.state.get<Breaker>(BREAKER_KEY);
  if (breaker?.posted.every((at) => at <= ledger.clock.now() - BREAKER.windowMs))
    resetBreaker(ledger);
}

function tripBreaker(ledger: Ledger, notice: LearningNotice): void {
  const body = `More than ${BREAKER.notices} pieces of work went wrong in ten minutes, which a rule is unlikely to mend. Look at the timeline for the cause. Learning goes on by itself once things are calmer. The latest: ${notice.summary}`;
  resolveNotice(
    ledger,
    { ...notice, severity: 'needs_human' },
    { kind: 'unactionable', note: 'Left to the owner.' },
  );
  ledger.store.inbox.raise({
    key: BREAKER_NOTICE,
    kind: 'learning',
    title: 'A lot is going wrong at once',
    body,
    needsOwner: false,
    runId: notice.task.runs[0],
  });
  ledger.record('notice', 'Stopped taking notices, because too much is going wrong at once', {
    notice_id: notice.id,
    severity: 'needs_human',
  });
}

function post(ledger: Ledger, task: ScoredTask): void {
  reviewBreaker(ledger);
  const { state } = ledger.store;
  const breaker = state.get<Breaker>(BREAKER_KEY) ?? { posted: [], tripped: false };
  if (breaker.tripped) return;
  // By the work's own time, since a backlog may be scored all at once.
  const at = Date.parse(task.time);
  const recent = breaker.posted.filter((posted) => posted > at - BREAKER.windowMs);
  const tripped = recent.length >= BREAKER.notices;
  state.set(BREAKER_KEY, { posted: [...recent, at], tripped });
  const notice = newNotice(ledger, task);
  if (tripped) return tripBreaker(ledger, notice);
  ledger.saveNotice(notice);
  const { id, severity, signatures, summary } = notice;
  ledger.record('notice', `Noticed a mistake in “${task.title}”. ${summary}`, {
    notice_id: id,
    severity,
    signatures,
  });
  if (severity === 'breach') captureFailure(ledger, task);
}

/** Posts a notice for what is new since the session's last report, or records its recovery. */
export function report(ledger: Ledger, task: ScoredTask, last: ScoredTask | undefined): void {
  if (!task.had_rule_tools) return;
  const known = last ? signaturesOf(last) : [];
  const signatures = signaturesOf(task);
  if (signatures.some((signature) => !known.includes(signature))) post(ledger, task);
  if (signatures.length > 0 || known.length === 0) return;
  ledger.record('recovery', `“${task.title}” went well after a mistake`, { session: task.session });
  resetBreaker(ledger);
}
