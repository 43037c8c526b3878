// just-bash calls its QuickJS `js-exec`. A model asks for `node`, and writes for it.
import { decodeBytesToUtf8, defineCommand, latin1FromBytes } from 'just-bash';
import type { Command, ExecResult, ResolvedCommandContext } from 'just-bash';

/** Only whole lines can be printed, so this marks a line break that is to be taken out again. */
const NO_BREAK = '\x1e';

export const JAVASCRIPT_BOOTSTRAP = `
  process.argv.unshift('node');
  process.stdout = { write: (text) => (console.log(text + '${NO_BREAK}'), true) };
  process.stderr = { write: (text) => (console.error(text + '${NO_BREAK}'), true) };
`;

async function sourceOf(
  [first = '-', code = '']: string[],
  context: ResolvedCommandContext,
): Promise<string> {
  const { fs, cwd, stdin } = context;
  if (first === '-c') return code;
  if (first === '-') return decodeBytesToUtf8(stdin);
  return fs.readFile(fs.resolvePath(cwd, first)).catch(() => '');
}

const jsExec = defineCommand('js-exec', async (args, context): Promise<ExecResult> => {
  if (!context.origCommand) throw new Error('just-bash has no js-exec.');
  const isModule = /^\s*import\s[^(]/m.test(await sourceOf(args, context));
  const { stdout, stderr, exitCode } = await context.origCommand(isModule ? ['-m', ...args] : args);
  const joined = (text: string): string => text.replaceAll(`${NO_BREAK}\n`, '');
  // QuickJS is also stopped after a number of steps, and just-bash reports that as its deadline.
  const reason = stderr.replace(/(?<=Execution timeout: )exceeded \d+ms limit/, 'too many steps');
  return { stdout: joined(stdout), stderr: joined(reason), exitCode };
});

const node = defineCommand('node', (words, { exec, cwd, stdin, exportedEnv: env }) => {
  if (!exec) throw new Error('just-bash cannot start js-exec.');
  const [first = '', ...rest] = words;
  const args = first === '-e' || first === '--eval' ? ['-c', ...rest] : words;
  return exec('js-exec', { cwd, env, args, stdin: latin1FromBytes(stdin), stdinKind: 'bytes' });
});

export const javascriptCommands: Command[] = [jsExec, node];
