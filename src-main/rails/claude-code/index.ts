import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { RAIL_CARDS } from '../../../src-shared/rails.ts';
import type { Program, ProgramResult } from '../../system/child-process.ts';
import type { Rail } from '../../runtime/rail.ts';
import { type Completion, converse } from '../command/converse.ts';
import { promptBody } from '../command/prompt.ts';
import { withCallFolder } from '../command/run.ts';
import { picturesIn, readPictures } from '../pictures.ts';
import { attachedPicture } from '../prompts/envelope.ts';
import { SEARCH_SYSTEM, searchPrompt } from '../prompts/search.ts';
import type { RailContext } from '../rail-context.ts';
import { distinctResults } from '../search-results.ts';
import { outdated, signedOut } from '../subscription/failures.ts';
import { askCli, callCli, CLAUDE, cliStatus, defuse, findCli } from '../subscription/vendor-cli.ts';
import { listPrice } from '../usage.ts';
import { accountsOf, rotateAccounts } from './accounts.ts';
import { armedBeyond, modelsOf, readCall, searchResultsOf } from './output.ts';

const PRINT_MODE = [
  '-p',
  '--input-format',
  'stream-json',
  '--output-format',
  'stream-json',
  '--verbose',
  '--max-turns',
  '1',
];

// No MCP servers, hooks, skills or CLAUDE.md. `--bare` would also switch off the subscription.
const DISARMED = [
  '--strict-mcp-config',
  '--safe-mode',
  ...['--setting-sources', ''],
  '--disable-slash-commands',
  '--no-session-persistence',
];

const DISARMED_ENVIRONMENT = {
  // Else `@/some/file` in a stranger's text sends that file to the model.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
};

/** No model of a Claude plan has a smaller one. */
const LEAST_WINDOW_TOKENS = 200_000;

const LIST_MODELS = {
  type: 'control_request',
  request_id: '1',
  request: { subtype: 'initialize' },
};

function textBlock(text: string): JsonObject {
  return { type: 'text', text: defuse(text, '@') };
}

async function contentOf(request: ModelRequest, correction: string): Promise<JsonObject[]> {
  const bytesOf = await readPictures(request);
  const attached = picturesIn(request.messages);
  const pictures = attached.flatMap((picture, index) => {
    const data = bytesOf(picture).toString('base64');
    const source = { type: 'base64', media_type: picture.media_type, data };
    return [textBlock(`${attachedPicture(index + 1)}:`), { type: 'image', source }];
  });
  return [...pictures, textBlock(promptBody(request, attached) + correction)];
}

function toolFlags(tools: string[]): string[] {
  const names = tools.join(',');
  return names ? ['--tools', names, '--allowedTools', names] : ['--tools', ''];
}

/** How the account is signed in, or undefined when it is not. */
async function signInMethod(
  context: RailContext,
  account: Program,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { stdout } = await askCli(context, CLAUDE, account, { args: ['auth', 'status'], signal });
  const status = parseJson(stdout);
  return isObject(status) && status.loggedIn === true ? String(status.authMethod) : undefined;
}

async function findClaude(context: RailContext): Promise<Program> {
  const { file, env } = await findCli(context, CLAUDE);
  return { file, env: { ...env, ...DISARMED_ENVIRONMENT } };
}

/** The first account that is signed out. Failing that the first, whose sign-in may have expired. */
export async function accountToSignIn(context: RailContext): Promise<Program> {
  const program = await findCli(context, CLAUDE);
  const accounts = accountsOf(context, program);
  for (const account of accounts.length > 1 ? accounts : []) {
    if (!(await signInMethod(context, account))) return account;
  }
  return accounts[0] ?? program;
}

export function createClaudeCodeRail(context: RailContext): Rail {
  const { model_id: model, extra_args: extraArgs } = context.settings;
  const withAccount = rotateAccounts(context);
  /** The latest reply, by whose model and billing a call that reports nothing is priced. */
  let latest: Completion | undefined;

  async function call(
    prompt: { system: string; content: JsonObject[]; tools: string[] },
    signal: AbortSignal,
  ): Promise<{ completion: Completion; result: ProgramResult }> {
    const program = await findClaude(context);
    return withCallFolder(context, async (folder) => {
      const systemFile = join(folder, 'system.txt');
      await writeFile(systemFile, prompt.system);
      const args = [
        ...PRINT_MODE,
        ...toolFlags(prompt.tools),
        ...DISARMED,
        ...['--system-prompt-file', systemFile],
        ...(model ? ['--model', model] : []),
        ...extraArgs,
      ];
      const message = { role: 'user', content: prompt.content };
      return withAccount(program, async (account) => {
        const result = await callCli(context, CLAUDE, account, {
          args,
          input: `${JSON.stringify({ type: 'user', message })}\n`,
          signal,
          watch: (line) => armedBeyond(prompt.tools, line),
        });
        latest = readCall(context, result);
        return { completion: latest, result };
      });
    });
  }

  async function inspect(program: Program, signal?: AbortSignal): Promise<string> {
    const help = await askCli(context, CLAUDE, program, { args: ['--help'], signal });
    const lacking = ['--tools', ...DISARMED].find((flag) => !help.stdout.includes(flag));
    if (lacking) throw outdated(CLAUDE, lacking);
    const methods = await Promise.all(
      accountsOf(context, program).map((account) => signInMethod(context, account, signal)),
    );
    const ready = methods.filter(Boolean).length;
    if (ready === 0) throw signedOut(CLAUDE);
    if (methods.includes('api_key')) return 'It uses an API key, so each call is billed.';
    return methods.length > 1 ? `Accounts signed in: ${ready} of ${methods.length}.` : '';
  }

  return {
    name: 'claude_code',
    model: model ?? 'claude_code/cli-default',
    contextWindow: () => LEAST_WINDOW_TOKENS,
    async listCost(usage) {
      const models = [latest?.model, model, RAIL_CARDS.anthropic.defaultModel];
      const query = { models, vendor: { providerId: 'anthropic' }, now: context.clock.now() };
      return {
        usd: await listPrice(usage, query),
        basis: latest?.cost.basis ?? 'subscription_estimate',
      };
    },
    invoke: (request, signal) =>
      converse(request, async (correction) => {
        const content = await contentOf(request, correction);
        const { completion } = await call({ system: request.system, content, tools: [] }, signal);
        return completion;
      }),
    // The one turn ends when the search returns: the links are in hand, and a summary would cost more.
    async search(query, limit, signal) {
      const content = [textBlock(searchPrompt(query, limit))];
      const { completion, result } = await call(
        { system: SEARCH_SYSTEM, content, tools: ['WebSearch'] },
        signal,
      );
      const { unusable, ...paid } = completion;
      const results = distinctResults(searchResultsOf(result), limit);
      const text =
        paid.text || (results.length > 0 ? '' : 'The search was denied or found nothing.');
      return { ...paid, text, toolCalls: [], stopReason: 'end_turn', results };
    },
    status: (signal) => cliStatus(context, CLAUDE, signal, (program) => inspect(program, signal)),
    async listModels(signal) {
      const program = await findClaude(context);
      const args = [...PRINT_MODE, ...toolFlags([]), ...DISARMED];
      const input = `${JSON.stringify(LIST_MODELS)}\n`;
      const [account = program] = accountsOf(context, program);
      return modelsOf(await askCli(context, CLAUDE, account, { args, input, signal }));
    },
  };
}
