import { plainProblem } from '../api/plain-problem.ts';
import type { Desktop } from './desktop.ts';
import { ask } from './dialogs.ts';

/** A menu's click handler, whose failure is shown to the owner. */
export function showingProblems(desktop: Desktop, work: (desktop: Desktop) => unknown): () => void {
  async function run(): Promise<void> {
    try {
      await work(desktop);
    } catch (error) {
      await ask(desktop.window, { type: 'error', message: plainProblem(error).message });
    }
  }
  return () => void run();
}
