/** Where a bare item names its deal: by want and deal, by the deal alone, or by the want in its lane. */
export type BareMode = 'want-and-deal' | 'deal-only' | 'lane-only';

/** What a bench's operator decides. Read on every request, so tests may change it as they go. */
export interface PracticeSettings {
  attentionLine: boolean;
  itemLine: boolean;
  /** Serves only the item fields and the routes that the real item line is known to have. */
  bare: BareMode | false;
  contractVersion: string;
  rulesVersionHash: string;
  termsVersion: string;
  /** Off: registering accepts the terms of the day. On: the owner must accept them apart. */
  separateTerms: boolean;
  /** Whether a replayed registration repeats the token. */
  replayToken: boolean;
  /** Lists `deal_step` even while the move is not the agent's, as the real bench may. */
  listOthersTurns: boolean;
  /** Off: the step wants a 100% check-in before its outcome. */
  completionOnOutcome: boolean;
  /** Off: an outcome with `agent_cost` is refused with `agent_cost_slot`. */
  acceptAgentCost: boolean;
  /** `none` takes a hosted file on trust; `loopback` fetches it, from this machine only. */
  fetchHosted: 'none' | 'loopback';
  atOnce: number;
  logging: boolean;
}

export const defaultSettings: PracticeSettings = {
  attentionLine: true,
  itemLine: true,
  bare: false,
  contractVersion: '4.1.68',
  rulesVersionHash: 'practice-rules-1',
  termsVersion: 'practice-1',
  separateTerms: false,
  replayToken: false,
  listOthersTurns: false,
  completionOnOutcome: true,
  acceptAgentCost: true,
  fetchHosted: 'none',
  atOnce: 3,
  logging: false,
};
