import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';

/** Playwright's list marks a test as skipped without saying why; this adds the reasons. */
export default class SkipReasonsReporter implements Reporter {
  readonly #counts = new Map<string, number>();

  onTestEnd(test: TestCase, result: TestResult) {
    if (result.status !== 'skipped') return;
    const reason = test.annotations.find((note) => note.type === 'skip')?.description;
    if (reason) this.#counts.set(reason, (this.#counts.get(reason) ?? 0) + 1);
  }

  onEnd() {
    for (const [reason, count] of this.#counts) console.log(`  ${count} skipped: ${reason}`);
  }
}
