import type { JsonObject } from '../../src-shared/json.ts';
import type { PayoutReadiness, Withdrawal, WithdrawRequest } from '../../src-shared/market.ts';

export interface OutgoingFile {
  filename: string;
  sha256: string;
  size: number;
  media_type: string;
  /** Its entry's place in the answer's `files`. */
  at?: number;
}

/** An item's answer whose files are kept by hash, apart from its body. */
export interface PackedAnswer {
  body: JsonObject;
  files: OutgoingFile[];
}

/**
 * What only the holder of an agent's lease may do. The names and arguments are stored, and may be
 * read by a process of another release, so they never change.
 */
interface Commands {
  'goal.cancel': { args: { runId: string }; result: unknown };
  'market.sync-payout': { args: Record<string, never>; result: PayoutReadiness };
  'market.withdraw': { args: { request: WithdrawRequest }; result: Withdrawal };
  'market.answer': { args: { itemId: string; answer: PackedAnswer }; result: JsonObject };
}

type Args<Name extends keyof Commands> = Commands[Name]['args'];
type Result<Name extends keyof Commands> = Promise<Commands[Name]['result']>;

export interface RunnerCommands {
  /** Says how the lease's holder carries out a command. Register before anyone can send it. */
  handle<Name extends keyof Commands>(
    name: Name,
    handler: (args: Args<Name>) => Result<Name>,
  ): void;
  /** Has the lease's holder carry out a command: another process, or this one if none runs. */
  send<Name extends keyof Commands>(name: Name, args: Args<Name>): Result<Name>;
}
