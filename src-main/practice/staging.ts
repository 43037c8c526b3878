/** Situations that only the bench itself can bring about, for tests to stage. */
import { applyDeadlines } from './market/deadlines.ts';
import { play } from './person/scripted-person.ts';
import { blankDraft, closeDraft } from './plans/draft.ts';
import { refuse, type Json } from './refusal.ts';
import type { PracticeSettings } from './settings.ts';
import type { Market } from './state/market.ts';
import type { Act, Proposal, Want } from './state/model.ts';
import { activeDeal, heldActs, openStep, selectedProposal } from './state/queries.ts';
import { sha256 } from './values.ts';

export interface Staging {
  configure(settings: Partial<PracticeSettings>): void;
  /** Call after moving an injected clock: applies what fell due and wakes the long polls. */
  clockMoved(): void;
  /** Replaces the agent's extra attention entries, such as notices and kinds that no client works. */
  setNotices(agentId: string, notices: Json[]): void;
  /** The scripted person makes their next move now, if they have one. */
  playPerson(wantId: string): void;
  pausePlan(wantId: string, ms: number): void;
  failPlan(wantId: string): void;
  /** The act that awaits approval fails instead, with an error such as `recipient_bounced`. */
  failAct(wantId: string, error: string): void;
  /** The act that awaits approval must be refiled through `act_correction`. */
  requestCorrection(wantId: string): void;
}

const selected = (want: Want): Proposal =>
  selectedProposal(want) ?? refuse(409, 'not_selected', 'Nobody is selected on this want.');

function heldAct(want: Want): Act {
  const step = openStep(activeDeal(want));
  return (
    (step && heldActs(step)[0]) ??
    refuse(409, 'act_not_held', 'No act awaits approval on this want.')
  );
}

export function staging(market: Market): Staging {
  const change = (wantId: string, work: (want: Want) => void): void =>
    market.transact(() => work(market.want(wantId)));
  return {
    configure(settings) {
      Object.assign(market.settings, settings);
      market.announce();
    },
    clockMoved() {
      applyDeadlines(market);
      market.announce();
    },
    setNotices(agentId, notices) {
      market.transact(() => (market.agent(agentId).notices = notices));
      market.announce();
    },
    playPerson: (wantId) => change(wantId, (want) => play(market, want)),
    pausePlan: (wantId, ms) =>
      change(wantId, (want) => {
        const draft = (selected(want).draft ??= blankDraft(market.now()));
        draft.pause = { until: market.now() + ms, reason: 'platform_fault' };
      }),
    failPlan: (wantId) =>
      change(wantId, (want) =>
        closeDraft(market, want, selected(want), 'plan_failed: three fixes did not cure the plan.'),
      ),
    failAct: (wantId, error) =>
      change(wantId, (want) => Object.assign(heldAct(want), { state: 'failed', error })),
    requestCorrection: (wantId) =>
      change(wantId, (want) => {
        const act = heldAct(want);
        act.state = 'stopped';
        act.correction = {
          act_id: act.id,
          repeat_item: act.repeatItem,
          approval_hash: sha256(act.id),
          source_hash: sha256(JSON.stringify(act.content)),
        };
      }),
  };
}
