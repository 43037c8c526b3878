import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { inject, onTestFinished } from 'vitest';

const RESOURCES = 'C:\\Program Files\\Toll Harness\\resources';
export const NODE = `${RESOURCES}\\node\\node.exe`;
const COMMAND = `${RESOURCES}\\bin\\toll-harness.cmd`;

const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** A user of the Windows under Wine, whose home has a space in its name. */
export function windowsUser(variables: Record<string, string> = {}) {
  const wine = inject('wine');
  const drive = join(wine.WINEPREFIX!, 'drive_c');
  const home = mkdtempSync(join(drive, 'users', 'Jo Ann '));
  const at = (...names: string[]) => join(home, ...names);
  const pathOf = (...names: string[]) =>
    `C:\\${relative(drive, at(...names)).replaceAll('/', '\\')}`;
  const env = {
    ...wine,
    NODE_OPTIONS: '--no-deprecation --require C:/wine-gaps.cjs',
    TOLL_HARNESS_HOME: pathOf('toll-harness'),
    TOLL_HARNESS_UPDATE_CHECK: 'off',
    TOLL_HARNESS_BASE_URL: 'http://127.0.0.1:1',
    ...variables,
  };
  let count = 0;

  /** The Linux processes behind this user's programs whose command line holds `word`. */
  const processes = (word = '') =>
    readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid))
      .filter((pid) => {
        try {
          const has = (file: string, text: string) => read(`/proc/${pid}/${file}`).includes(text);
          return has('environ', env.TOLL_HARNESS_HOME) && has('cmdline', word);
        } catch {
          return false;
        }
      });
  const kill = (word?: string) =>
    void spawnSync('/bin/sh', ['-c', `kill -9 ${processes(word).join(' ')}`]);
  onTestFinished(() => kill());

  function write(name: string, text: string | Buffer) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
    return pathOf(name);
  }

  /** Node cannot open a Unix pipe as its output, so all three streams are files. */
  function start(args: string[], { stdin = '', program = COMMAND } = {}) {
    const name = `run${++count}`;
    write(`${name}.in`, stdin);
    const words = [program, ...args].map((word) => `"${word}"`).join(' ');
    write(`${name}.cmd`, `@${words}\r\n`);
    const line = `${name}.cmd < ${name}.in > ${name}.out 2> ${name}.err`;
    const child = spawn('wine', ['cmd', '/c', line], { cwd: home, env, stdio: 'ignore' });
    return once(child, 'exit').then(([code]) => {
      const [stdout, stderr] = [read(at(`${name}.out`)), read(at(`${name}.err`))];
      return { code, stdout, stderr, json: () => JSON.parse(stdout) };
    });
  }

  /** Fails with what the command said, unless it exits with 0. */
  async function run(args: string[], options?: Parameters<typeof start>[1]) {
    const ended = await start(args, options);
    if (ended.code !== 0) throw new Error(`Exit ${ended.code}: ${ended.stderr}${ended.stdout}`);
    return ended;
  }

  return { at, pathOf, write, start, run, processes, kill };
}
