import { dirname } from 'node:path';
import { Failure } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import { childEnvironment, findProgram, runProgram } from '../../system/child-process.ts';
import { proxyVariables } from '../../system/network/proxy.ts';
import type { Dispatch, SourceContext } from '../work.ts';
import { failedAnswer, packOrFail } from './answers.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import type { Item } from './envelope.ts';
import { type Delivery, itemVariables } from './item.ts';

const LARGEST_OUTPUT_BYTES = 140 * 1024 * 1024;
const LOGGED_STDERR_CHARACTERS = 500;

function cannotStart(name: string): Failure {
  const message = `The agent's program ${JSON.stringify(name)} cannot be started. Install it, or correct agent.command in agent.yaml.`;
  return new Failure('needs-owner', 'command_not_started', message);
}

/**
 * Hands the item to the owner's own program, as JSON on stdin. Null means that the program printed
 * nothing, and will answer later with `toll-harness answer`.
 */
export async function answerByCommand(
  [name = '', ...args]: readonly string[],
  item: Item,
  timeoutMs: number,
  { configPath, env, store, log }: SourceContext,
  { work, signal }: Dispatch<Delivery>,
  returned?: JsonObject,
): Promise<PackedAnswer | null> {
  const cwd = dirname(configPath);
  const variables = { ...(await proxyVariables(env)), ...itemVariables(item, configPath) };
  const program = await findProgram(name, { ...childEnvironment(env), ...variables }, cwd);
  if (!program) throw cannotStart(name);
  const input = JSON.stringify({ ...work.data.raw, returned_by_owner: returned });
  const options = { args, input, cwd, timeoutMs, maxOutputBytes: LARGEST_OUTPUT_BYTES, signal };
  const { ended, exitCode, stdout, stderr } = await runProgram(program, options);

  if (ended === 'not-started') throw cannotStart(name);
  if (ended === 'timeout') return failedAnswer("The agent's program ran out of time.");
  if (ended === 'flood') return failedAnswer("The agent's program printed too much.");
  if (exitCode !== 0) {
    log(
      `Item ${item.id}: ${name} ended with ${exitCode ?? 'a signal'}. ${stderr.slice(-LOGGED_STDERR_CHARACTERS)}`,
    );
    return failedAnswer("The agent's program failed.");
  }
  if (stdout.trim() === '') return null;
  const answer = parseJson(stdout.trim());
  return isObject(answer)
    ? packOrFail(answer, store.artifacts, (problem) => log(`Item ${item.id}: ${problem}`))
    : failedAnswer("The agent's program did not print one JSON object.");
}
