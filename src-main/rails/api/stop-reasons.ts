// What follows from the reason that a vendor gives for the end of a reply.
import type { Paid } from '../../../src-shared/call-endings.ts';
import type { ToolCall } from '../../../src-shared/model.ts';
import type { ModelReply } from '../../runtime/rail.ts';
import { brokeOff, contentRefused } from './failures.ts';

const CUT_OFF = ['length', 'max_tokens', 'max_output_tokens', 'model_context_window_exceeded'];

/** Gemini adds the filter's name to the word. */
const REFUSED = /^(refusal|content_filter|guardrail_intervened)/;

const BROKEN_OFF = ['error', 'failed', 'insufficient_system_resource'];

/** Throws for a reply of which nothing may be used: its words are a fragment, and its calls unsafe. */
export function requireUsable(
  vendor: string,
  stopReason: string,
  paid: Paid,
  explanation?: string | null,
): void {
  const reason = explanation || stopReason;
  if (REFUSED.test(stopReason)) throw contentRefused(vendor, reason, paid);
  if (BROKEN_OFF.includes(stopReason)) throw brokeOff(vendor, { message: reason }, paid);
}

/** The last call of a cut-off reply may look whole and still lack half of its arguments. */
function distrustLastCall(calls: ToolCall[]): ToolCall[] {
  const last = calls.at(-1);
  if (!last) return calls;
  const malformed = 'The reply reached its output limit inside this call. Send a shorter one.';
  return calls.with(-1, { ...last, malformed });
}

export function stoppedBy(
  stopReason: string,
  calls: ToolCall[],
): Pick<ModelReply, 'stopReason' | 'cutOff' | 'toolCalls'> {
  const cutOff = CUT_OFF.includes(stopReason);
  return { stopReason, cutOff, toolCalls: cutOff ? distrustLastCall(calls) : calls };
}
