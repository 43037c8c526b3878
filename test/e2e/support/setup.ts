// What the tests of the wizard and of Settings share.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type PracticeBench, startPracticeBench } from '../../../src-main/practice/index.ts';
import { requireKeychain, startKeyring } from '../../support/keychain.ts';
import { writeProgram } from '../../support/program.ts';
import { type App, test as base, expect } from './app.ts';

export { expect };
export { registerOn } from './agents.ts';

export const BRAIN = [process.execPath, join(import.meta.dirname, 'brain.ts')];
export const BRAIN_COMMAND = BRAIN.map((word) => `"${word}"`).join(' ');

/** Every answer that the wizard needs to register an agent. */
export const LIVE_ANSWERS = {
  rail: 'external',
  command: BRAIN_COMMAND,
  brand: 'Gemini',
  name: 'Wren',
  company: 'Acme',
  bench: 'live',
  jurisdiction: 'US-OR',
  contactEmail: 'owner@example.com',
} as const;

/** The controls of the current window, by the words on them. */
export function controlsOf(app: App) {
  return {
    button: (name: string) => app.page.getByRole('button', { name, exact: true }),
    field: (label: string) => app.page.getByLabel(label, { exact: true }),
    choice: (name: string) => app.page.getByRole('radio', { name: new RegExp(`^${name}`) }),
    heading: (name: string) => app.page.getByRole('heading', { name, exact: true }),
    text: (words: string | RegExp) => app.page.getByText(words),
    section: (name: string) =>
      app.page.getByRole('navigation', { name: 'Settings' }).getByRole('button', { name }).click(),
    async pick(menu: string, option: string) {
      const trigger = app.page.getByRole('combobox', { name: menu, exact: true });
      await trigger.click();
      await app.page.getByRole('option', { name: option, exact: true }).click();
      await expect(trigger).toHaveText(option);
    },
    agree: (action: string) =>
      app.page.getByRole('alertdialog').getByRole('button', { name: action }).click(),
  };
}

/** The files under a folder that hold this text. */
export function filesHolding(folder: string, text: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}

/** Writes a shell script that stands in for a program, and returns its folder for the PATH. */
export function standInProgram(home: string, name: string, script: string) {
  return dirname(writeProgram(join(home, 'programs', name), script));
}

interface Fixtures {
  /** Stands in for the Toll Bench. Pass its `url` as TOLL_HARNESS_BASE_URL. */
  bench: PracticeBench;
  /** A real, unlocked gnome-keyring on a D-Bus session of its own. */
  keyring: { env: Record<string, string>; read(agentId: string, name: string): string };
}

export const test = base.extend<Fixtures>({
  async bench({ home }, use) {
    const bench = await startPracticeBench({ directory: join(home, 'bench'), seedWants: false });
    await use(bench);
    await bench.close();
  },

  async keyring({ home, env: scratch }, use) {
    requireKeychain(test);
    const { env, stop } = await startKeyring(home, scratch);
    try {
      const script =
        "require('keytar').getPassword(...process.argv.slice(1)).then((value) => process.stdout.write(value ?? ''))";
      await use({
        env,
        read: (agentId, name) =>
          execFileSync(process.execPath, ['-e', script, `toll-harness-desktop:${agentId}`, name], {
            env,
            cwd: import.meta.dirname,
            encoding: 'utf8',
          }),
      });
    } finally {
      stop();
    }
  },
});
