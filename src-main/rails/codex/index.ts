import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../../src-shared/failure.ts';
import type { Cost } from '../../../src-shared/model.ts';
import type { Program } from '../../runtime/child-process.ts';
import type { Rail } from '../../runtime/rail.ts';
import { type Completion, converse } from '../command/converse.ts';
import { withCallFolder } from '../command/run.ts';
import { SEARCH_SYSTEM, searchPrompt } from '../prompts/search.ts';
import type { RailContext } from '../rail-context.ts';
import { distinctResults, linksInText } from '../search-results.ts';
import { signedOut } from '../subscription/failures.ts';
import { askCli, callCli, cliStatus, CODEX, defuse, findCli } from '../subscription/vendor-cli.ts';
import { listPrice } from '../usage.ts';
import { buildOf, disarmedCatalog, disarmingArgs, listedModels } from './disarm.ts';
import { faultIn, sortFailure, tokensOf } from './output.ts';

/** No flag keeps Codex from sending this one file. */
function leakedInstructions({ env }: Program): string | undefined {
  const home = env.CODEX_HOME ?? join(env.HOME ?? env.USERPROFILE ?? '', '.codex');
  return ['AGENTS.override.md', 'AGENTS.md'].map((name) => join(home, name)).find(existsSync);
}

export function createCodexRail(context: RailContext): Rail {
  const { model_id: chosenModel, extra_args: extraArgs } = context.settings;
  const ownProvider = extraArgs.some((word) => /^(--oss|model_provider=.*)$/.test(word));

  /** Signed out, Codex would call anyway and spend a quarter of a minute on retries. */
  async function billingOf(program: Program, signal?: AbortSignal): Promise<Cost['basis']> {
    if (ownProvider) return 'metered';
    const login = await askCli(context, CODEX, program, { args: ['login', 'status'], signal });
    if (login.exitCode !== 0) throw signedOut(CODEX);
    return /API key/.test(login.stdout + login.stderr) ? 'metered' : 'subscription_estimate';
  }

  async function call(
    { system, body, search }: { system: string; body: string; search: boolean },
    signal: AbortSignal,
  ): Promise<Completion> {
    const program = await findCli(context, CODEX);
    const build = await buildOf(context, program);
    const basis = await billingOf(program, signal);
    return withCallFolder(context, async (folder) => {
      const files = { system: join(folder, 'system.txt'), catalog: join(folder, 'catalog.json') };
      const replyFile = join(folder, 'reply.txt');
      await writeFile(files.system, system);
      await writeFile(files.catalog, disarmedCatalog(build));
      const args = [
        'exec',
        ...disarmingArgs(build, files, search),
        ...['--cd', context.workDirectory, '--output-last-message', replyFile],
        ...(chosenModel ? ['--model', chosenModel] : []),
        ...extraArgs,
        '-',
      ];
      // `$name` would pull in the text of the owner's skill of that name.
      const input = defuse(body, '$');
      const result = await callCli(context, CODEX, program, {
        args,
        input,
        signal,
        watch: faultIn,
      });
      if (result.exitCode !== 0) throw sortFailure(context, result);

      const usage = tokensOf(result);
      const text = await readFile(replyFile, 'utf8').catch(() => '');
      if (!text && usage.input_tokens === 0) {
        const message = 'Codex ended without a reply. Check that model.binary names it.';
        throw new Failure('attempt', 'no_last_message', message);
      }
      const model = chosenModel ?? listedModels(build)[0];
      const vendor = { providerId: 'openai' };
      const usd = await listPrice(usage, { models: [model], vendor, now: context.clock.now() });
      return { text, model, usage, cost: { usd, basis } };
    });
  }

  async function inspect(program: Program, signal?: AbortSignal): Promise<string> {
    await buildOf(context, program);
    const billed = (await billingOf(program, signal)) === 'metered';
    const leaked = leakedInstructions(program);
    return [
      billed && 'It uses an API key, so each call is billed.',
      leaked && `Codex adds ${leaked} to every prompt, so keep nothing private in it.`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  return {
    name: 'codex',
    model: chosenModel ?? 'codex/cli-default',
    invoke: (request, signal) =>
      converse(request, (body) => call({ system: request.system, body, search: false }, signal)),
    // Codex shows the query that it ran but never the sources, so the links are the model's word.
    async search(query, limit, signal) {
      const body = searchPrompt(query, limit);
      const completion = await call({ system: SEARCH_SYSTEM, body, search: true }, signal);
      const results = distinctResults(linksInText(completion.text), limit);
      return { ...completion, toolCalls: [], stopReason: 'end_turn', results };
    },
    status: (signal) => cliStatus(context, CODEX, signal, (program) => inspect(program, signal)),
    listModels: async () => listedModels(await buildOf(context, await findCli(context, CODEX))),
  };
}
