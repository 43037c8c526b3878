import { bidJob } from './bid/job.ts';
import { correctionJob, lookAtCorrection } from './correction.ts';
import type { Job, Look } from './kind.ts';
import { leftToOwner, news } from './notices.ts';
import { planJob } from './plan/job.ts';
import { lookAtPlan } from './plan/look.ts';
import { stepJob } from './step/job.ts';
import { lookAtStep } from './step/look.ts';

export interface Kind {
  /** The bench's own order; lower goes first. */
  rank: number;
  look: Look;
  /** Such an entry is not looked at while its want's lane is busy. */
  givesWork?: boolean;
  /** Entries of these kinds on one deal are one piece of work, and only the first is read. */
  oncePerDeal?: boolean;
}

const answerPing: Look = async ({ account }, _entry, signal) => {
  await account.handshake(signal, 0);
  return {};
};

const takeInvitation: Look = (_context, entry) => ({ invitedTo: entry.want });

const STEP = { look: lookAtStep, givesWork: true, oncePerDeal: true };

const KINDS = new Map<string, Kind>([
  ['unanswered_message', { rank: 0, ...STEP }],
  ['act_correction', { rank: 1, look: lookAtCorrection, givesWork: true }],
  ['deal_step', { rank: 2, ...STEP }],
  ['sign_deal', { rank: 3, look: leftToOwner('A deal needs signing') }],
  ['file_informed_plan', { rank: 4, look: lookAtPlan, givesWork: true }],
  ['goal_check', { rank: 5, look: leftToOwner('A goal check is due') }],
  ['reachability_ping', { rank: 6, look: answerPing }],
  ['draft_sent_back', { rank: 7, ...STEP }],
  ['pack_handoff', { rank: 7, look: leftToOwner('A pack needs handing over') }],
  ['paid_pack_work', { rank: 7, look: leftToOwner('A paid pack has work waiting') }],
  ['paid_pack_review', { rank: 7, look: leftToOwner('A paid pack needs a review') }],
  ['funding_research', { rank: 7, look: leftToOwner('Funding research is due') }],
  ['everyone_post_invited', { rank: 7, look: takeInvitation }],
  ['waiting', { rank: 7, look: () => ({}) }],
  ['tip_waiting', { rank: 7, look: news('A tip is waiting') }],
]);

const UNKNOWN: Kind = { rank: 7, look: news('News from the bench') };

export const kindOf = (name: string): Kind => KINDS.get(name) ?? UNKNOWN;

export const JOBS: readonly Job<unknown>[] = [bidJob, planJob, stepJob, correctionJob];
