import {
  codeOf,
  Failure,
  InputError,
  messageOf,
  type Problem,
} from '../../../src-shared/failure.ts';
import type { Line } from '../../../src-shared/market.ts';
import type { NewNotice, NoticeKind } from '../../../src-shared/notice.ts';
import { BenchRefusal } from '../../bench/bench.ts';
import { tokenRejected } from '../../bench/read-answer.ts';

export const POLL_FAILURE_PREFIX = 'worker:';

/** Why the worker cannot look for work now. */
export interface PollFailure {
  code: string;
  message: string;
  retryAt?: number;
  /** Present when only the owner can fix it. */
  notice?: NewNotice;
}

const NOTICES: Record<string, [NoticeKind, string]> = {
  token_missing: ['token', 'The agent has no bench token'],
  token_rejected: ['token', "The bench refused the agent's token"],
  demo_brain_refused: ['setup', 'The demo brain works only on the Practice Bench'],
  line_gone: ['line', "The bench no longer serves this agent's line"],
  command_not_started: ['setup', "The agent's program cannot be started"],
  fleet_ledger_unusable: ['storage', 'The fleet ledger cannot be used'],
};

function otherLine(line: Line): Line {
  return line === 'attention' ? 'items' : 'attention';
}

/** What a refusal of the list call means, given that `/me` still answers. */
export function explainPollRefusal(error: unknown, line: Line): unknown {
  if (!(error instanceof BenchRefusal)) return error;
  if (error.reply.status === 403) return tokenRejected();
  if (![404, 405, 410].includes(error.reply.status)) return error;
  return new Failure(
    'needs-owner',
    'line_gone',
    `The bench no longer serves the ${line} line, so this agent gets no work. Switch it to the other one: in the app's inbox, or with toll_bench.line: ${otherLine(line)} in agent.yaml.`,
  );
}

export function ownerNotice({ code, message }: Problem): NewNotice {
  const [kind, title] = NOTICES[code] ?? ['setup', 'The agent cannot work on the bench'];
  return { key: code, kind, title, body: message, needsOwner: true };
}

export function toPollFailure(error: unknown, line: Line | undefined): PollFailure {
  const code = codeOf(error) ?? 'unexpected';
  const message = messageOf(error);
  const retryAt = error instanceof Failure ? error.retryAt : undefined;
  const needsOwner =
    error instanceof InputError || (error instanceof Failure && error.kind === 'needs-owner');
  if (!needsOwner) return { code, message, retryAt };
  const data = code === 'line_gone' && line ? { line: otherLine(line) } : undefined;
  const notice = { ...ownerNotice({ code, message }), key: POLL_FAILURE_PREFIX + code, data };
  return { code, message, retryAt, notice };
}
