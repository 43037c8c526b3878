import type { JsonObject } from '../../src-shared/json.ts';
import type { ToolContext } from './capability.ts';

export interface NewEmail {
  to: string[];
  subject: string;
  text: string;
  attachmentFileIds: string[];
}

/**
 * An agent's mailbox. What it returns reaches the model as it is. A write is keyed by
 * `context.effectKey`, which stays the same after a crash.
 */
export interface EmailProvider {
  /** True when a write that is repeated under the same `effectKey` sends nothing twice. */
  readonly repeatable?: boolean;
  /** Threads, newest first. Each carries the id that `read` and `reply` take. */
  list(query: { limit: number; unreadOnly: boolean }, context: ToolContext): Promise<JsonObject[]>;
  read(messageId: string, context: ToolContext): Promise<JsonObject>;
  reply(messageId: string, text: string, context: ToolContext): Promise<JsonObject>;
  /** The bench's mailbox has none: there, new mail is an act that the person approves. */
  send?(email: NewEmail, context: ToolContext): Promise<JsonObject>;
}
