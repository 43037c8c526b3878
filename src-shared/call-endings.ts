import { Failure, type FailureKind } from './failure.ts';
import type { Cost, Usage } from './model.ts';

interface EndingRule {
  /** How the work goes on after it. The two endings that bring a reply have none. */
  kind?: FailureKind;
  /** True: it counts even when the vendor reported nothing. What a vendor reports always counts. */
  mayBeBilled: boolean;
  /** `agent`: any other call to this model would end the same way. */
  concerns: 'run' | 'agent';
}

/** Every way in which a model call can end, on every rail. */
export const CALL_ENDINGS = {
  answered: { mayBeBilled: true, concerns: 'run' },
  /** The output cap ended the reply. */
  'cut-off': { mayBeBilled: true, concerns: 'run' },
  /** The vendor would not take, or go on with, this content. */
  refused: { kind: 'attempt', mayBeBilled: false, concerns: 'run' },
  'too-long': { kind: 'attempt', mayBeBilled: false, concerns: 'run' },
  /** The vendor would not take the request in this form. */
  malformed: { kind: 'attempt', mayBeBilled: false, concerns: 'run' },
  /** The rail's program or code crashed, hung or gave nothing of use. */
  crashed: { kind: 'attempt', mayBeBilled: true, concerns: 'run' },
  /** The model may have done the work, but no whole reply came. */
  lost: { kind: 'outage', mayBeBilled: true, concerns: 'agent' },
  /** The call never reached the model. */
  outage: { kind: 'outage', mayBeBilled: false, concerns: 'agent' },
  'usage-limit': { kind: 'outage', mayBeBilled: false, concerns: 'agent' },
  /** A sign-in or key is missing, expired or rejected. */
  'signed-out': { kind: 'needs-owner', mayBeBilled: false, concerns: 'agent' },
  'needs-owner': { kind: 'needs-owner', mayBeBilled: false, concerns: 'agent' },
} as const satisfies Record<string, EndingRule>;

export type CallEnding = keyof typeof CALL_ENDINGS;
export type FailedEnding = Exclude<CallEnding, 'answered' | 'cut-off'>;

/** What the vendor reported of a call that failed all the same. No tokens: it ran, but did not say. */
export interface Paid {
  usage: Usage;
  cost: Cost;
  model?: string;
}

export interface CallFailureOptions {
  retryAt?: number;
  paid?: Paid;
  /** The most tokens that the model takes in, when a refusal names that. */
  window?: number;
  cause?: unknown;
}

/** A failed model call that names its ending, from which its kind and scope follow. */
export class CallFailure extends Failure {
  readonly ending: FailedEnding;
  readonly paid: Paid | undefined;
  readonly window: number | undefined;

  constructor(
    ending: FailedEnding,
    code: string,
    message: string,
    { paid, window, ...options }: CallFailureOptions = {},
  ) {
    const { kind, concerns } = CALL_ENDINGS[ending];
    super(kind, code, message, { ...options, scope: concerns });
    this.ending = ending;
    this.paid = paid;
    this.window = window;
  }
}

/** The codes that tell the ending of a plain `Failure`, such as a custom rail throws. */
const ENDING_BY_CODE = new Map<string, FailedEnding>([
  ['content_refused', 'refused'],
  ['prompt_too_long', 'too-long'],
  ['pictures_refused', 'malformed'],
  ['thinking_refused', 'malformed'],
  ['no_reply', 'lost'],
  ['usage_limit', 'usage-limit'],
  ['signed_out', 'signed-out'],
  ['key_missing', 'signed-out'],
  ['key_rejected', 'signed-out'],
]);

/** The error itself, or the one that an SDK, the runtime or a control wrapped in it. */
export function callFailureIn(error: unknown): CallFailure | undefined {
  for (let link = error; link instanceof Error; link = link.cause)
    if (link instanceof CallFailure) return link;
  return undefined;
}

/** The ending of whatever a rail threw. */
export function endingOf(error: unknown): FailedEnding {
  const named = callFailureIn(error)?.ending;
  if (named || !(error instanceof Failure)) return named ?? 'crashed';
  return ENDING_BY_CODE.get(error.code) ?? (error.kind === 'attempt' ? 'crashed' : error.kind);
}

export function mayBeBilled(error: unknown): boolean {
  return callFailureIn(error)?.paid !== undefined || CALL_ENDINGS[endingOf(error)].mayBeBilled;
}
