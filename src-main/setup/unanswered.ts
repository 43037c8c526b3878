import type { FieldProblem, SetupField } from '../../src-shared/onboarding.ts';

/** An answer that the owner has to change. `configure` returns it as a problem. */
export class Unanswered extends Error {
  readonly problem: FieldProblem;

  constructor(field: SetupField, message: string) {
    super(message);
    this.problem = { field, message };
  }
}
