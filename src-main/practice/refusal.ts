export type Json = Record<string, unknown>;

/** The bench saying no. Thrown inside a transaction, so a refused call stores nothing. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;
  readonly extra: Json;

  constructor(status: number, code: string, message: string, extra: Json = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.extra = extra;
  }
}

export function refuse(status: number, code: string, message: string, extra?: Json): never {
  throw new Refusal(status, code, message, extra);
}
