import { execa } from 'execa';
import { expect } from 'vitest';
import { scratchEnvironment } from '../support/environment.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Runs commands as a new owner with an empty home and no display. */
export function asOwner(variables: Record<string, string> = {}) {
  const home = scratchFolder();
  const { DISPLAY, ...env } = scratchEnvironment(home);
  return execa({ cwd: home, extendEnv: false, env: { ...env, ...variables } });
}

/** The demo's checks open the PDF and the workbook that the agent made. */
export function expectFinishedDeal(demoJson: string) {
  const demo = JSON.parse(demoJson);
  expect(demo.checks.length).toBeGreaterThan(0);
  expect(demo.checks.filter(({ passed }) => !passed)).toEqual([]);
  expect(demo.chain_ok).toBe(true);
  expect(demo.model_calls).toBeGreaterThan(0);
  expect(demo.receipt).toBeTruthy();
}
