/**
 * - `outage`: nobody's fault. The same work waits and is resumed.
 * - `needs-owner`: nothing helps until the owner acts. The work pauses, resumable.
 * - `attempt`: this try was at fault. The model is told, or the run fails.
 */
export type FailureKind = 'outage' | 'needs-owner' | 'attempt';

export interface FailureOptions {
  /** Epoch milliseconds, when the other side named a time to try again. */
  retryAt?: number;
  /** What a `needs-owner` failure holds up: the whole agent (the default) or only this run. */
  scope?: 'agent' | 'run';
  cause?: unknown;
}

/** An expected failure. `code` is for the program; `message` says what happened and what to do. */
export class Failure extends Error {
  override readonly name: string = 'Failure';
  readonly kind: FailureKind;
  readonly code: string;
  readonly retryAt: number | undefined;
  readonly scope: 'agent' | 'run';

  constructor(kind: FailureKind, code: string, message: string, options: FailureOptions = {}) {
    super(message, { cause: options.cause });
    this.kind = kind;
    this.code = code;
    this.retryAt = options.retryAt;
    this.scope = options.scope ?? 'agent';
  }
}

/** Bad input from the owner or a programmer: one line that names the cause and the fix. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** A failure as a value, for IPC, JSON output and storage. */
export interface Problem {
  code: string;
  message: string;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node, SQLite or harness error, if it has one. */
export function codeOf(error: unknown): string | undefined {
  const code: unknown = error instanceof Error && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

export function toProblem(error: unknown): Problem {
  return { code: codeOf(error) ?? 'unexpected', message: messageOf(error) };
}

/** True for the failures that suspend work rather than spend it. */
export function suspends(error: unknown): error is Failure {
  return error instanceof Failure && error.kind !== 'attempt';
}
