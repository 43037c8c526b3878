import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { railContext } from '../../src-main/core/rail.ts';
import { systemClock } from '../../src-main/system/clock.ts';
import { modelSettings } from '../../src-shared/config.ts';
import type { RailDraft } from '../../src-shared/rails.ts';
import { scratchEnvironment } from './environment.ts';
import type { ModelRequest } from '../../src-shared/model.ts';
import { scratchFolder } from './scratch.ts';
import { startStandInModel, VENDOR_CLIS } from './stand-in-model.ts';
import { type Outcome, playScene, type Scene } from './stand-in/scene.ts';
import { requireSystemPart } from './system-part.ts';

type Skippable = Parameters<typeof requireSystemPart>[0];

const PRIVATE_NETWORK = [
  '-n',
  'sh',
  '-c',
  'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
  'sh',
];
let hasPrivateNetwork: boolean | undefined;

/**
 * Uses a rail once against a stand-in model. The vendors' real programs run with their stand-in
 * inside a private network, with an empty environment and a scratch home.
 */
export async function play(
  test: Skippable,
  given: Omit<Scene, 'home'> & { home?: string },
): Promise<Outcome> {
  const scene = { ...given, home: given.home ?? scratchFolder() };
  if (scene.rail !== 'claude_code' && scene.rail !== 'codex') return playScene(scene);

  const installed = existsSync(join(VENDOR_CLIS, 'claude'));
  requireSystemPart(test, installed, 'claude and codex are missing: run `npm run vendor-clis`');
  hasPrivateNetwork ??= spawnSync('unshare', [...PRIVATE_NETWORK, 'true']).status === 0;
  requireSystemPart(test, hasPrivateNetwork, 'a private network needs Linux, root and iproute2');
  const player = [process.execPath, join(import.meta.dirname, 'stand-in', 'scene.ts')];
  // In the test file's own scratch home, so that its players share their compiled code.
  const cache = `NODE_COMPILE_CACHE=${join(String(process.env.HOME), 'compiled')}`;
  const { stdout } = await execa(
    'unshare',
    [...PRIVATE_NETWORK, 'env', '-i', `HOME=${scene.home}`, cache, ...player],
    { input: JSON.stringify(scene), cwd: scene.home },
  );
  return JSON.parse(stdout) as Outcome;
}

export const SAVE_TOOL = {
  name: 'state.save',
  version: '1.0',
  description: 'Saves the checkpoint.',
  input_schema: { type: 'object', properties: { checkpoint: { type: 'object' } } },
};

/** A first turn with one tool on offer. */
export function requestFor(text: string, changes: Partial<ModelRequest> = {}): ModelRequest {
  return {
    system: 'You are a careful agent.',
    messages: [{ role: 'user', content: [{ type: 'text', text }] }],
    tools: [SAVE_TOOL],
    expects: 'tool-call',
    ...changes,
  };
}

/** A stand-in model that is closed when the calling test ends. */
export async function standInModel(...script: Parameters<typeof startStandInModel>) {
  const model = await startStandInModel(...script);
  onTestFinished(model.close);
  return model;
}

/** A machine whose PATH holds no program of a vendor's. */
export function bareMachine(env: NodeJS.ProcessEnv = {}) {
  const home = scratchFolder();
  const PATH = join(home, 'bin');
  return { home, env: { ...scratchEnvironment(home), PATH, ...env }, clock: systemClock };
}

/** What a rail is handed, for an agent whose folder is the machine's home. */
export function contextOf(draft: RailDraft, machine = bareMachine()) {
  return { ...railContext(modelSettings.parse(draft), machine), directory: machine.home };
}

export const NEVER_CANCELLED = new AbortController().signal;
