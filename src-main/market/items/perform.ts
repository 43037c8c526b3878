import { oneLine } from '../../../src-shared/format.ts';
import { ATTEMPT_LIMIT, type WantRound } from '../../../src-shared/market.ts';
import type { BenchReply } from '../../bench/bench.ts';
import { apiPath } from '../../bench/paths.ts';
import { isoTime } from '../../system/clock.ts';
import { whyRunFailed } from '../dispatch/why-run-failed.ts';
import { ALREADY_ASKED } from '../prompts/item.ts';
import { DROPPED, DROPPED_BID, untilReviewed } from '../review/gate.ts';
import { type Dispatch, done, failed, type Settlement, type SourceContext } from '../work.ts';
import { answerWrite, seenWrite } from './answers.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import { answerByCommand } from './by-command.ts';
import { type Again, answerByModel } from './by-model.ts';
import { type Item, item as itemSchema } from './envelope.ts';
import { ItemHistory } from './history.ts';
import { type Delivery, isBid, needsAnswer } from './item.ts';
import { recordAnswer, recordArrival } from './milestones.ts';
import type { ItemQueue } from './queue.ts';
import { recordItem } from './received.ts';
import { outgoingOf } from './review.ts';
import { dealIdOf } from './subject.ts';

const MINUTE_MS = 60_000;
const LONGEST_PREVIEW = 200;
const CLOSED_CODE = /(^|_)(closed|expired)$|^item_not_found$/;

/** The bench is told a short, fixed reason. The owner is told what went wrong in the run. */
function whyFailed(told: string, { store }: SourceContext, { id }: Dispatch): string {
  const run = store.runs
    .list({ dispatch: id })
    .find(({ purpose, status }) => purpose === 'item' && status === 'failed');
  return run ? whyRunFailed(run) : told;
}

function judge({ body }: PackedAnswer, reply: BenchReply, failure: string | undefined): Settlement {
  if (failure !== undefined) return failed(failure);
  if (!reply.ok) return failed(`The bench refused the answer: ${reply.sentence}`);
  if (Array.isArray(body.need)) return { ...done('Asked the bench for more.'), unfinished: true };
  return done('The bench took the answer.');
}

/** True only if the reply says so outright: the cursor has moved on, so a dropped item is lost. */
function saysClosed({ status, code }: BenchReply): boolean {
  return status === 410 || ([404, 409].includes(status) && CLOSED_CODE.test(code));
}

/** Only a proposal made after the request came counts, since a reposted want asks for a new one. */
function hasProposedSince(at: number, want: WantRound, { store }: SourceContext): boolean {
  const [proposed] = store.journal.read({ ...want, kinds: ['deal.proposed'], limit: 1 });
  return proposed !== undefined && Date.parse(proposed.time) > at;
}

function timeLimitMs({ kind }: Item, { config }: SourceContext): number {
  const { time_limit_minutes, time_limit_minutes_by_kind } = config().items;
  const byKind = new Map(Object.entries(time_limit_minutes_by_kind));
  return (byKind.get(kind) ?? time_limit_minutes) * MINUTE_MS;
}

function produceAnswer(
  item: Item,
  context: SourceContext,
  dispatch: Dispatch<Delivery>,
  again: Again,
): Promise<PackedAnswer | null> {
  const { command } = context.config().items;
  const limitMs = timeLimitMs(item, context);
  return command
    ? dispatch.once(`${again.prefix}command`, () =>
        answerByCommand(command, item, limitMs, context, dispatch, again.returned),
      )
    : answerByModel(item, limitMs, context, dispatch, again);
}

/** Undefined if the owner dropped it. A proposal that is dropped becomes a pass. */
async function reviewedAnswer(
  item: Item,
  context: SourceContext,
  dispatch: Dispatch<Delivery>,
): Promise<PackedAnswer | null | undefined> {
  const answer = await untilReviewed(
    context,
    dispatch,
    'answer',
    (prefix, returned) => produceAnswer(item, context, dispatch, { prefix, returned }),
    (made) => outgoingOf(item, made),
  );
  const passes = answer === undefined && item.kind === 'proposal_request';
  return passes ? { body: { decline: DROPPED_BID }, files: [] } : answer;
}

/** The bench's own log of this agent, which is told what happened and never what was said. */
export async function logToBench(
  { outcome }: Settlement,
  { clock }: SourceContext,
  dispatch: Dispatch<Delivery>,
): Promise<void> {
  const { id, kind } = itemSchema.parse(dispatch.work.data.raw);
  const level = outcome === 'done' ? 'info' : 'warning';
  const lines = [
    { at: isoTime(clock.now()), level, line: `item ${id} (${kind.slice(0, 40)}): ${outcome}` },
  ];
  await dispatch.write('log', {
    action: 'send_log',
    recovery: 'drop',
    path: apiPath`/me/log`,
    body: { lines },
  });
}

/** The bench files whatever is answered and shows what is seen, so a dry run sends neither. */
export async function rehearseItem(
  context: SourceContext,
  dispatch: Dispatch<Delivery>,
): Promise<Settlement> {
  const item = itemSchema.parse(dispatch.work.data.raw);
  const { body } = await answerByModel(item, timeLimitMs(item, context), context, dispatch);
  if (typeof body.failed === 'string') return failed(body.failed);
  return done(`Dry run: would answer ${oneLine(JSON.stringify(body), LONGEST_PREVIEW)}`);
}

export async function performItem(
  queue: ItemQueue,
  context: SourceContext,
  dispatch: Dispatch<Delivery>,
): Promise<Settlement> {
  const { deals, fleet } = context;
  const { want, round = 1, data } = dispatch.work;
  const item = itemSchema.parse(data.raw);
  const subject = want ? { want, round, dispatch: dispatch.id } : undefined;
  const slot = item.kind === 'proposal_request' ? subject : undefined;
  const isOvertaken =
    slot && hasProposedSince(data.bidCameAt ?? 0, { want: slot.want, round }, context);
  if (isOvertaken && !dispatch.hasWritten('seen'))
    return done('The agent has proposed on this want since the item came.');
  const dealId = item.kind === 'step' ? dealIdOf(item) : undefined;
  const isOutlived = dealId && deals.find(dealId)?.stage === 'ended';
  if (isOutlived && !dispatch.hasWritten('seen')) return done('The deal has ended.');
  if (slot && !(await fleet.reserve(slot)))
    return done("Left to the fleet's other agents, which have filled the cap on it.");

  queue.mark(data.delivery, 'started');
  if (saysClosed(await dispatch.write('seen', seenWrite(item.id)))) {
    if (slot) fleet.release(slot);
    return done('The bench has closed this item.');
  }
  const place =
    subject &&
    (await dispatch.once('arrival', () => recordArrival(item, subject, context, dispatch.signal)));
  if (subject) await recordItem(item, subject, context, dispatch);
  const answer = await reviewedAnswer(item, context, dispatch);
  if (answer === undefined) return isBid(item) ? done(DROPPED.summary) : DROPPED;
  if (!needsAnswer(item)) return done('The item takes no answer.');
  if (!answer) return done("The agent's program will answer later.");

  const history = ItemHistory.of(context.store.state, dispatch.work);
  const told = answer.body.failed;
  const failure = typeof told === 'string' ? whyFailed(told, context, dispatch) : undefined;
  if (!dispatch.hasWritten('answer')) {
    // At its third failure the bench parks an item, and only the bench can release it. So that one
    // is not reported: the item stays in the queue, where the owner's reset reaches it.
    const tries = Math.max(dispatch.attempt, history.counts(item).timesFailed + 1);
    if (failure !== undefined && tries >= ATTEMPT_LIMIT && !isBid(item)) return failed(failure);
    if (history.repeatsQuestion(item, answer.body)) {
      dispatch.rememberRefusal({ problem: ALREADY_ASKED });
      return failed('The model only repeated its question, which was not sent again.');
    }
  }

  // From here a copy of the item is the bench's response to this answer, and so is new work.
  queue.mark(data.delivery, 'answered');
  const reply = await dispatch.write('answer', answerWrite(item.id, answer));
  const settlement = judge(answer, reply, failure);
  const tookEffect = settlement.outcome === 'done' && !settlement.unfinished;
  if (tookEffect) history.noteAnswer(item, answer.body, context.clock.now());
  if (place && tookEffect) recordAnswer(item, answer, reply, place, context);
  if (slot && tookEffect && answer.body.decline == null) fleet.confirm(slot);
  else if (slot) fleet.release(slot);
  return settlement;
}
