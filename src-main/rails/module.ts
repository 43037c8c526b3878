import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { Failure, InputError, messageOf } from '../../src-shared/failure.ts';
import { isObject } from '../../src-shared/json.ts';
import { NO_USAGE, UNKNOWN_COST } from '../../src-shared/model.ts';
import type { ModelReply, Rail } from '../runtime/rail.ts';
import type { RailContext } from './rail-context.ts';

const tokens = z.number().nonnegative().default(0);

const moduleReply = z.object({
  text: z.string().default(''),
  toolCalls: z
    .array(
      z.object({
        id: z.string().min(1),
        name: z.string().min(1),
        arguments: z.record(z.string(), z.unknown()),
        malformed: z.string().optional(),
      }),
    )
    .default([]),
  stopReason: z.string().default('end_turn'),
  cutOff: z.boolean().optional(),
  usage: z
    .object({
      input_tokens: tokens,
      cached_input_tokens: tokens,
      cache_write_tokens: tokens,
      output_tokens: tokens,
    })
    .default(NO_USAGE),
  cost: z
    .object({
      usd: z.number().nonnegative().nullable(),
      basis: z.enum(['metered', 'subscription_estimate']),
    })
    .default(UNKNOWN_COST),
  model: z.string().optional(),
  thinking: z.object({ key: z.string(), items: z.array(z.unknown()) }).optional(),
});

function misfit(candidate: unknown): string | undefined {
  if (!isObject(candidate)) return 'its default export is not a rail or a function that makes one';
  if (typeof candidate.invoke !== 'function') return 'the rail has no invoke() function';
  const unnamed = ['name', 'model'].find((key) => typeof candidate[key] !== 'string');
  if (unnamed) return `the rail has no "${unnamed}" text`;
  const uncallable = [
    'status',
    'listModels',
    'search',
    'generateImage',
    'contextWindow',
    'listCost',
  ].find((key) => candidate[key] !== undefined && typeof candidate[key] !== 'function');
  return uncallable && `the rail's "${uncallable}" is not a function`;
}

function checkedReply(reply: unknown, file: string): ModelReply {
  const parsed = moduleReply.safeParse(reply);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues.map(({ path }) => path.join('.') || 'the reply').join(', ');
  const message = `The rail in ${file} gave a reply that does not fit ModelReply. Check ${fields}.`;
  throw new Failure('attempt', 'module_reply_invalid', message);
}

/** Loads `model.module`, whose default export is a rail or makes one from `model.options`. */
export async function loadModuleRail({ settings, directory }: RailContext): Promise<Rail> {
  const file = settings.module;
  const refuse = (problem: string): InputError =>
    new InputError('bad_rail_module', `model.module: ${problem}`);
  if (!file) throw refuse('name the file that exports your rail, such as ./my-rail.js.');

  let candidate: unknown;
  try {
    const loaded = (await import(pathToFileURL(resolve(directory, file)).href)) as {
      default?: unknown;
    };
    const made = loaded.default;
    candidate = await (typeof made === 'function' ? made(settings.options ?? {}) : made);
  } catch (error) {
    throw refuse(`${file} could not be loaded (${messageOf(error).split('\n')[0]}).`);
  }
  const problem = misfit(candidate);
  if (problem)
    throw refuse(`${file} does not fit: ${problem}. Export { name, model, invoke } as default.`);

  const rail = candidate as Rail;
  return {
    name: rail.name,
    model: rail.model,
    scripted: rail.scripted,
    get takesPictures() {
      return rail.takesPictures;
    },
    contextWindow: rail.contextWindow?.bind(rail),
    maxOutputTokens: rail.maxOutputTokens,
    listCost: rail.listCost?.bind(rail),
    invoke: async (request, signal) => checkedReply(await rail.invoke(request, signal), file),
    status: rail.status?.bind(rail),
    listModels: rail.listModels?.bind(rail),
    search: rail.search?.bind(rail),
    generateImage: rail.generateImage?.bind(rail),
  };
}
