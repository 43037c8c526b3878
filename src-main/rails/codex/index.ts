import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Failure } from '../../../src-shared/failure.ts';
import type { Cost, ModelRequest, Usage } from '../../../src-shared/model.ts';
import type { Program } from '../../system/child-process.ts';
import type { Rail } from '../../runtime/rail.ts';
import { requireUsable, stoppedBy } from '../api/stop-reasons.ts';
import { type Completion, converse } from '../command/converse.ts';
import { promptBody } from '../command/prompt.ts';
import { withCallFolder } from '../command/run.ts';
import { picturesIn, readPictures } from '../pictures.ts';
import { IMAGE_SYSTEM, imagePrompt } from '../prompts/image.ts';
import { SEARCH_SYSTEM, searchPrompt } from '../prompts/search.ts';
import type { RailContext } from '../rail-context.ts';
import { distinctResults, linksInText } from '../search-results.ts';
import { signedOut } from '../subscription/failures.ts';
import { askCli, callCli, cliStatus, CODEX, defuse, findCli } from '../subscription/vendor-cli.ts';
import { listedWindow, listPrice } from '../usage.ts';
import { buildOf, disarmedCatalog, disarmingArgs, listedModels, type OwnTool } from './disarm.ts';
import { codexHome, priceOfImages, takeImages } from './generated-images.ts';
import { faultIn, sortFailure, stopReasonOf, tokensOf } from './output.ts';
import { signInStoreArgs } from './sign-in-store.ts';

/** No model in its catalog has a smaller one. */
const LEAST_WINDOW_TOKENS = 272_000;

/** Without this, its picture tool would read any picture on this computer that a prompt names. */
const NO_LOCAL_FILES = { CODEX_EXEC_SERVER_URL: 'none' };

/** No flag keeps Codex from sending this one file. */
function leakedInstructions(program: Program): string | undefined {
  const home = codexHome(program);
  return ['AGENTS.override.md', 'AGENTS.md'].map((name) => join(home, name)).find(existsSync);
}

/** Writes the request's pictures to the call's folder, and gives the flags that attach them. */
async function pictureArgs(request: ModelRequest, folder: string): Promise<string[]> {
  const bytesOf = await readPictures(request);
  const args: string[] = [];
  for (const [index, picture] of picturesIn(request.messages).entries()) {
    const name = `picture-${index + 1}.${picture.media_type === 'image/png' ? 'png' : 'jpg'}`;
    await writeFile(join(folder, name), bytesOf(picture));
    // Relative to where it runs: it would split a full path at any comma.
    args.push('--image', join(basename(folder), name));
  }
  return args;
}

interface Call {
  system: string;
  body: string;
  tool?: OwnTool;
  /** The request whose pictures go with it. */
  request?: ModelRequest;
}

export function createCodexRail(context: RailContext): Rail {
  const { model_id: chosenModel, extra_args: extraArgs } = context.settings;
  const ownProvider = extraArgs.some((word) => /^(--oss|model_provider=.*)$/.test(word));

  /** How the latest call was made, by which one that reports nothing is priced. */
  let latest: { model?: string; basis: Cost['basis'] } = {
    model: chosenModel,
    basis: 'subscription_estimate',
  };

  async function listCost(usage: Usage, { model, basis } = latest): Promise<Cost> {
    const query = { models: [model], vendor: { providerId: 'openai' }, now: context.clock.now() };
    return { usd: await listPrice(usage, query), basis };
  }

  /** Signed out, Codex would call anyway and spend a quarter of a minute on retries. */
  async function billingOf(program: Program, signal?: AbortSignal): Promise<Cost['basis']> {
    if (ownProvider) return 'metered';
    const login = await askCli(context, CODEX, program, { args: ['login', 'status'], signal });
    if (login.exitCode !== 0) throw signedOut(CODEX);
    return /API key/.test(login.stdout + login.stderr) ? 'metered' : 'subscription_estimate';
  }

  async function call(
    { system, body, tool, request }: Call,
    signal: AbortSignal,
  ): Promise<Completion & { images?: Buffer[] }> {
    const program = await findCli(context, CODEX);
    const build = await buildOf(context, program);
    const basis = await billingOf(program, signal);
    const model = chosenModel ?? listedModels(build)[0];
    latest = { model, basis };
    return withCallFolder(context, async (folder) => {
      const files = { system: join(folder, 'system.txt'), catalog: join(folder, 'catalog.json') };
      const replyFile = join(folder, 'reply.txt');
      await writeFile(files.system, system);
      await writeFile(files.catalog, disarmedCatalog(build));
      const args = [
        'exec',
        ...(request ? await pictureArgs(request, folder) : []),
        ...disarmingArgs(build, files, tool),
        ...(await signInStoreArgs(program)),
        ...['--cd', context.workDirectory, '--output-last-message', replyFile],
        ...(chosenModel ? ['--model', chosenModel] : []),
        ...extraArgs,
        '-',
      ];
      // `$name` would pull in the text of the owner's skill of that name.
      const input = defuse(body, '$');
      const draws = tool === 'image_generation';
      const env = { ...program.env, ...(draws && NO_LOCAL_FILES) };
      const result = await callCli(
        context,
        CODEX,
        { ...program, env },
        {
          args,
          input,
          signal,
          watch: faultIn,
        },
      );
      const images = draws ? await takeImages(program, result) : undefined;
      const usage = tokensOf(result);
      const model = chosenModel ?? listedModels(build)[0];
      if (result.exitCode !== 0 && !images?.length) {
        const stopReason = stopReasonOf(result) ?? '';
        const paid = { model, usage, cost: { usd: null, basis } };
        requireUsable(CODEX.plan, stopReason, paid);
        if (stoppedBy(stopReason, []).cutOff) return { ...paid, text: '', cutOff: true };
        throw sortFailure(context, result);
      }

      const text = await readFile(replyFile, 'utf8').catch(() => '');
      if (!text && usage.input_tokens === 0 && !images?.length) {
        const message = 'Codex ended without a reply. Check that model.binary names it.';
        throw new Failure('attempt', 'no_last_message', message);
      }
      const cost = await listCost(usage, { model, basis });
      return { text, model, usage, cost, ...(images && { images }) };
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
    contextWindow: () => (chosenModel ? listedWindow(chosenModel) : LEAST_WINDOW_TOKENS),
    listCost,
    invoke: (request, signal) =>
      converse(request, (correction) => {
        const body = promptBody(request, picturesIn(request.messages)) + correction;
        return call({ system: request.system, body, request }, signal);
      }),
    // Codex shows the query that it ran but never the sources, so the links are the model's word.
    async search(query, limit, signal) {
      const body = searchPrompt(query, limit);
      const completion = await call({ system: SEARCH_SYSTEM, body, tool: 'web_search' }, signal);
      const results = distinctResults(linksInText(completion.text), limit);
      return { ...completion, toolCalls: [], stopReason: 'end_turn', results };
    },
    // It has its picture tool only on a ChatGPT plan.
    canGenerateImage: () =>
      findCli(context, CODEX)
        .then((program) => billingOf(program))
        .then(
          (basis) => basis === 'subscription_estimate',
          () => false,
        ),
    async generateImage(prompt, signal) {
      const {
        images = [],
        cost,
        ...completion
      } = await call(
        { system: IMAGE_SYSTEM, body: imagePrompt(prompt), tool: 'image_generation' },
        signal,
      );
      const usd = (cost.usd ?? 0) + (await priceOfImages(images.length, context.clock.now()));
      const paid = { ...completion, cost: { ...cost, usd: usd || null } };
      return { ...paid, toolCalls: [], stopReason: 'end_turn', image: images[0] };
    },
    status: (signal) => cliStatus(context, CODEX, signal, (program) => inspect(program, signal)),
    listModels: async () => listedModels(await buildOf(context, await findCli(context, CODEX))),
  };
}
