import { isObject, type JsonObject, list, object, rows } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { statedOdds } from '../../../../src-shared/odds.ts';
import type { BenchReply } from '../../../bench/bench.ts';
import { fingerprint } from '../../fingerprint.ts';
import {
  type Dispatch,
  done,
  failed,
  type Settlement,
  type SourceContext,
  wantKey,
} from '../../work.ts';
import { wasTurnedDown } from '../../review/gate.ts';
import { freshKey } from '../asking.ts';
import { proposalsPath } from '../paths.ts';
import { briefRequest, speaksContract } from '../reading.ts';
import { number, text } from '../../../bench/wire.ts';
import { isLiveBid, openBrief, type OpenWant } from './open-wants.ts';
import { missingParts, type Pass } from './proposal.ts';

const VALIDATOR_CONTRACT = 3;

type Bid = Dispatch<{ want: OpenWant; dryRun: boolean }>;

export type Verdict =
  | { is: 'valid'; proposal: JsonObject }
  | { is: 'invalid'; problems: JsonObject[] }
  | { is: 'closed'; reason: string };

/** Where a finished proposal waits while its want is paused, so that it is not paid for again. */
export const unfiledKey = (want: WantRound): string => `attention.unfiled:${wantKey(want)}`;

function problemsIn({ body, code, sentence }: BenchReply): JsonObject[] {
  const problems = rows(body.problems);
  return problems.length > 0 ? problems : [{ ...body, code, detail: sentence }];
}

function judgedHere(proposal: JsonObject): Verdict {
  const problems = missingParts(proposal);
  return problems.length > 0 ? { is: 'invalid', problems } : { is: 'valid', proposal };
}

/** The bench's free check. It answers 200 even for a proposal that it would refuse. */
export async function validate(
  context: SourceContext,
  { want }: WantRound,
  proposal: JsonObject,
  signal: AbortSignal,
): Promise<Verdict> {
  if (!(await speaksContract(context, VALIDATOR_CONTRACT, signal))) return judgedHere(proposal);
  const path = `${proposalsPath(want)}/validate`;
  const reply = await context.bench.request({
    method: 'POST',
    path,
    body: proposal,
    mayBeMissing: true,
    signal,
  });
  const { status, body } = reply;
  if (status === 403 || status === 405 || (status === 404 && reply.code === 'http_error'))
    return judgedHere(proposal);
  if (status === 404 || status === 409) return { is: 'closed', reason: reply.sentence };
  if (list(body.trimmed).length > 0)
    context.log(`The bench will trim the proposal on ${want}: ${JSON.stringify(body.trimmed)}`);
  if (reply.ok && rows(body.problems).length === 0) return { is: 'valid', proposal };
  if (body.corrected_ok === true && isObject(body.corrected_plan))
    return { is: 'valid', proposal: body.corrected_plan };
  return { is: 'invalid', problems: problemsIn(reply) };
}

export function closedForTheRound(
  { deals, reviewed }: SourceContext,
  dispatch: Bid,
  reason: string,
): Settlement {
  const { want, dryRun } = dispatch.work.data;
  if (!dryRun) {
    reviewed.add(want);
    deals.record({ ...want, dispatch: dispatch.id }, 'deal.lost', { reason });
  }
  return done(`Bidding has closed: ${reason}`);
}

/** Writing a proposal takes time, in which the person may have picked someone else. */
async function whyClosed(context: SourceContext, dispatch: Bid): Promise<Settlement | undefined> {
  const { want } = dispatch.work.data;
  await context.account.handshake(dispatch.signal);
  const reply = await context.bench.request(briefRequest(want.want, dispatch.signal));
  const { state, message } = object(reply.body.bidding);
  if (state === 'closed')
    return closedForTheRound(
      context,
      dispatch,
      text(message) ?? 'It closed before the proposal was ready.',
    );
  const brief = reply.ok ? openBrief(reply.body) : undefined;
  const isOpen =
    brief && !isLiveBid(brief.your_bid) && (number(brief.round) ?? want.round) === want.round;
  // A want that is only paused or missing may open again in this round, so it is not reviewed.
  return isOpen ? undefined : done('The want is not open now, so the proposal was not filed.');
}

/** Keeps a proposal whose want is not open now. One that is on its way or was returned is past asking. */
export async function whyTooLate(
  context: SourceContext,
  dispatch: Bid,
  label: string,
  proposal: JsonObject,
): Promise<Settlement | undefined> {
  if (dispatch.hasWritten(`${label}:file`) || wasTurnedDown(dispatch, `${label}:file`))
    return undefined;
  const closed = await whyClosed(context, dispatch);
  if (closed) context.store.state.set(unfiledKey(dispatch.work.data.want), proposal);
  return closed;
}

/** A fixable refusal comes back as its problems: nothing was stored and the round is not spent. */
export async function fileProposal(
  context: SourceContext,
  dispatch: Bid,
  label: string,
  proposal: JsonObject,
): Promise<Settlement | JsonObject[]> {
  const { deals, fleet, reviewed } = context;
  const { want } = dispatch.work.data;
  const subject = { ...want, dispatch: dispatch.id };
  // An earlier bid in this round has used the idempotency key without a suffix.
  const earlier = text(object(want.row.your_bid).proposal_id);
  const base = `draft-bid-${want.want}-${want.round}${earlier ? `-after-${earlier}` : ''}`;
  const reply = await dispatch.write(`${label}:file`, {
    action: 'file_proposal',
    recovery: 'resend',
    path: proposalsPath(want.want),
    body: proposal,
    key: await dispatch.once(`${label}:key`, () => freshKey(context, base)),
  });
  if (reply.status === 404 || reply.status === 409)
    return closedForTheRound(context, dispatch, reply.sentence);
  if (reply.status === 400 || reply.status === 422) return problemsIn(reply);
  if (!reply.ok) return failed(reply.sentence);

  fleet.confirm(want);
  reviewed.add(want);
  const headline = text(proposal.headline) ?? text(proposal.pitch_title) ?? '';
  deals.record(subject, 'deal.proposed', {
    proposal_id: text(reply.body.proposal_id) ?? null,
    headline,
    pitch: text(proposal.pitch_body) ?? '',
    ask_cents: number(proposal.total_ask_cents) ?? 0,
    odds: statedOdds(number(proposal.odds)) ?? 0,
    proposal,
  });
  return done(`Proposed “${headline}”.`);
}

/** An older bench refuses a pass; it is then recorded only in the journal. */
export async function filePass(
  context: SourceContext,
  dispatch: Pick<Bid, 'work' | 'write'> & { id?: string },
  pass: Pass,
): Promise<Settlement> {
  const { want, dryRun } = dispatch.work.data;
  if (dryRun) return done(`Dry run: would pass. ${pass.decline}`);
  const reply = await dispatch.write('pass', {
    action: 'pass',
    recovery: 'resend',
    path: proposalsPath(want.want),
    body: pass,
    key: `decline-${fingerprint([want.want, want.round, pass]).slice(0, 32)}`,
  });
  context.reviewed.add(want);
  // A filing whose reply could not be used may have landed, and its deal must not start as closed.
  if (reply.code === 'already_participated') return done(reply.sentence);
  context.deals.record({ ...want, dispatch: dispatch.id }, 'deal.passed', { reason: pass.decline });
  return done(`Passed: ${pass.decline}`);
}
