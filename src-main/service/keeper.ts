// Task Scheduler sets no variables, restarts nothing that exits and stops a program without asking.
// So a task starts this keeper, which runs the unit's command as systemd or launchd would.
import { type ChildProcess, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../src-shared/failure.ts';
import { endProcessTree } from '../system/child-process.ts';
import { appendToLog } from '../system/log.ts';
import { RESTART_SECONDS, type ServiceSpec } from './unit-text.ts';

const STOP_WITHIN_MS = 20_000;

/** Holds what the unit's program wrote to stderr, which Task Scheduler keeps nowhere. */
export const keeperLogOf = (unitPath: string): string => unitPath.replace(/(\.json)?$/, '.log');

function pipeOf(unitPath: string): string {
  const name = `toll-harness-${hash('sha256', unitPath.toLowerCase()).slice(0, 16)}`;
  return join(process.platform === 'win32' ? '\\\\.\\pipe' : tmpdir(), name);
}

/** Whether the unit's program runs. The answer to `stop` comes once it has ended. */
export async function askKeeper(unitPath: string, request: 'status' | 'stop'): Promise<boolean> {
  const socket = connect(pipeOf(unitPath)).setTimeout(STOP_WITHIN_MS * 2, () => socket.destroy());
  socket.write(request);
  // The answer is one word. Reading on to the end would close the pipe in the middle of its own
  // shutdown, which crashes Wine's server.
  const answer = await new Promise((resolve) =>
    socket.once('data', resolve).on('error', resolve).on('close', resolve),
  );
  socket.destroy();
  return String(answer) === 'running';
}

/** Closing its channel asks the program to leave its work resumable, as SIGTERM does elsewhere. */
async function stop(child: ChildProcess): Promise<void> {
  const force = setTimeout(() => void endProcessTree(child.pid ?? 0), STOP_WITHIN_MS);
  const ended = once(child, 'exit');
  if (child.connected) child.disconnect();
  await ended.finally(() => clearTimeout(force));
}

/** Returns when the program has exited with 0 or was stopped. A second keeper of a unit throws. */
export async function keepRunning(unitPath: string, signal: AbortSignal): Promise<void> {
  const { command, directory, environment } = JSON.parse(
    readFileSync(unitPath, 'utf8'),
  ) as ServiceSpec;
  const [program = '', ...args] = command;
  const stopping = new AbortController();
  let child: ChildProcess | undefined;
  const log = (line: string): void => appendToLog(keeperLogOf(unitPath), Date.now(), line);
  async function stopKeeping(): Promise<void> {
    stopping.abort();
    if (child) await stop(child).catch(() => undefined);
  }
  // On Windows the program dies with its keeper, so the keeper outlasts it.
  signal.addEventListener('abort', () => void stopKeeping());

  const server = createServer((socket) => {
    socket.on('error', () => undefined);
    socket.once('data', (request) => {
      if (String(request) !== 'stop') return void socket.end(child ? 'running' : 'waiting');
      void stopKeeping().then(() => socket.end('stopped'));
    });
  });
  await once(server.listen(pipeOf(unitPath)), 'listening');

  while (!stopping.signal.aborted) {
    child = spawn(program, args, {
      cwd: directory,
      env: { ...process.env, ...environment, TOLL_HARNESS_KEPT: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      windowsHide: true,
    });
    if (child.stderr) createInterface(child.stderr).on('line', log);
    const [code] = (await once(child, 'exit').catch((error: unknown) => {
      log(messageOf(error));
      return [1];
    })) as [number | null];
    child = undefined;
    if (code === 0) break;
    await delay(RESTART_SECONDS * 1000, undefined, stopping).catch(() => undefined);
  }
  server.close();
}
