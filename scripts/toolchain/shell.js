import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Progress goes to stderr, so that a task's own stdout can be piped. */
export const PROGRESS_ONLY = ['ignore', 2, 2];

export function say(sentence) {
  console.error(sentence);
}

export function stop(sentence) {
  say(sentence);
  process.exit(1);
}

export function readJson(file) {
  return JSON.parse(readFileSync(file, 'utf8'));
}

export function isOnPath(program) {
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  const folders = (process.env.PATH || '').split(delimiter);
  return folders.some((folder) => existsSync(join(folder, file)));
}

/** Runs a command in the project's folder and tells whether it succeeded. */
export function run(command, args, options = {}) {
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/** The command line of a program that an installed package provides. */
export function packageProgram(name, program = name) {
  const folder = join(root, 'node_modules', name);
  const { bin } = readJson(join(folder, 'package.json'));
  return [process.execPath, join(folder, typeof bin === 'string' ? bin : bin[program])];
}
