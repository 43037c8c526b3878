import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const LONGEST_LIFE_MS = 15 * 60_000;

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A child that outlives neither the benchmark nor a generous limit. */
export function launch(command, args, options) {
  const child = spawn(command, args, { timeout: LONGEST_LIFE_MS, ...options });
  running.add(child);
  return child.on('exit', () => running.delete(child));
}

export async function end(child) {
  if (!running.has(child)) return;
  child.kill('SIGKILL');
  await once(child, 'exit');
}

/** Starts a script in a fresh Node. It finds `input` as JSON in its first argument. */
export function launchScript(url, input, env, runtime = process.execPath) {
  const args = [...process.execArgv, fileURLToPath(url), JSON.stringify(input)];
  return launch(runtime, args, { env, stdio: ['ignore', 2, 2, 'ipc'] });
}

/** Runs a script to its end, and gives the message that it sent. */
export async function askScript(url, input, env, runtime) {
  let answer;
  const child = launchScript(url, input, env, runtime).on(
    'message',
    (message) => (answer = message),
  );
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${fileURLToPath(url)} failed on ${JSON.stringify(input)}.`);
  return answer;
}
