import { modelSettings, RAIL_NAMES } from '../../src-shared/config.ts';
import { Failure, InputError, toProblem } from '../../src-shared/failure.ts';
import {
  type ModelList,
  RAIL_CARDS,
  type RailCard,
  type RailDetection,
  type RailDraft,
  type RailTest,
} from '../../src-shared/rails.ts';
import { awsProfiles } from '../rails/bedrock/aws.ts';
import { accountToSignIn } from '../rails/claude-code/index.ts';
import { createRail } from '../rails/index.ts';
import type { RailContext } from '../rails/rail-context.ts';
import { checkStep } from '../rails/step-check.ts';
import {
  install,
  type InstallOptions,
  signIn,
  type SignInOptions,
} from '../rails/subscription/setup.ts';
import {
  CLAUDE,
  CODEX,
  findCli,
  installCommand,
  type VendorCli,
} from '../rails/subscription/vendor-cli.ts';
import type { RailStatus } from '../runtime/rail.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { railContext, type RailMachine } from '../core/rail.ts';

export interface TryOptions {
  /** A key that the owner has pasted but not saved yet. */
  key?: string;
  signal?: AbortSignal;
}

/** Choosing and checking a rail, before there is an agent or without touching its settings. */
export interface RailSetup {
  detectAll(): Promise<RailDetection[]>;
  detect(draft: RailDraft, options?: TryOptions): Promise<RailDetection>;
  listModels(draft: RailDraft, options?: TryOptions): Promise<ModelList>;
  /** Makes a real call the size of a step, and a second one if that is refused. */
  test(draft: RailDraft, options?: TryOptions): Promise<RailTest>;
  /** Resolves when the owner has finished in their browser. */
  signIn(draft: RailDraft, options?: SignInOptions): Promise<RailDetection>;
  /** Runs the detection's `installCommand`, which the owner must have agreed to. */
  install(draft: RailDraft, options?: InstallOptions): Promise<RailDetection>;
}

const VENDOR_CLIS: Partial<Record<string, VendorCli>> = { claude_code: CLAUDE, codex: CODEX };
const PASTED_KEY = 'pasted_key';
const SHOWN_REPLY_CHARACTERS = 200;

function nextStep({ access }: RailCard, status: RailStatus): RailDetection['next'] {
  if (!status.installed) return access === 'command' ? 'choose-command' : 'install';
  if (status.signedIn !== false) return 'test';
  return access === 'subscription' ? 'sign-in' : 'add-key';
}

function cliOf({ settings }: RailContext): VendorCli {
  const cli = VENDOR_CLIS[settings.adapter];
  if (cli) return cli;
  throw new InputError('no_subscription', `The ${settings.adapter} rail has no program to set up.`);
}

/** With an agent, its saved keys and its folder are used. */
export function createRailSetup(machine: RailMachine, agent?: AgentCore): RailSetup {
  function contextFor(draft: RailDraft, key?: string): RailContext {
    // A form sends the fields that were left empty.
    const filled = Object.entries(draft).filter(([, value]) => String(value ?? '') !== '');
    const parsed = modelSettings.safeParse(Object.fromEntries(filled));
    if (!parsed.success) {
      const problems = parsed.error.issues.map(
        ({ path, message }) => `${path.join('.')}: ${message}`,
      );
      throw new InputError(
        'bad_model_settings',
        `Check the model settings. ${problems.join('; ')}`,
      );
    }
    if (!key?.trim()) return railContext(parsed.data, machine, agent);
    const settings = { ...parsed.data, api_key_secret: PASTED_KEY };
    return { ...railContext(settings, machine, agent), secret: async () => key };
  }

  async function statusOf(context: RailContext, signal?: AbortSignal): Promise<RailStatus> {
    try {
      const status = await (await createRail(context)).status?.(signal);
      return status ?? { installed: true, signedIn: null, detail: 'A test shows if it works.' };
    } catch (error) {
      signal?.throwIfAborted();
      return { installed: true, signedIn: null, detail: toProblem(error).message };
    }
  }

  async function detect(draft: RailDraft, options: TryOptions = {}): Promise<RailDetection> {
    const context = contextFor(draft, options.key);
    const { adapter } = context.settings;
    if (adapter === 'demo' || adapter === 'module')
      throw new InputError('no_rail_card', `There is nothing to detect for the ${adapter} rail.`);
    const card: RailCard = RAIL_CARDS[adapter];
    const status = await statusOf(context, options.signal);
    const cli = VENDOR_CLIS[adapter];
    return {
      ...card,
      ...status,
      next: nextStep(card, status),
      ...(cli && { installCommand: installCommand(cli) }),
      ...(card.access === 'aws' && { profiles: await awsProfiles(machine.env) }),
    };
  }

  return {
    detect,
    detectAll: () => Promise.all(RAIL_NAMES.map((adapter) => detect({ adapter }))),
    async listModels(draft, { key, signal } = {}) {
      try {
        const rail = await createRail(contextFor(draft, key));
        return { models: (await rail.listModels?.(signal)) ?? [] };
      } catch (error) {
        return { models: [], problem: toProblem(error) };
      }
    },
    async test(draft, { key, signal = new AbortController().signal } = {}) {
      try {
        const rail = await createRail(contextFor(draft, key));
        const started = performance.now();
        const { reply: answered, found } = await checkStep(rail, signal);
        const { text, toolCalls, usage, cost, model = rail.model } = answered;
        const milliseconds = Math.round(performance.now() - started);
        if (!text.trim() && toolCalls.length === 0 && usage.output_tokens === 0)
          throw new Failure(
            'attempt',
            'empty_reply',
            'The call went through, but the reply was empty.',
          );
        const reply = text.trim().slice(0, SHOWN_REPLY_CHARACTERS);
        // An agent that stopped bidding for a small window looks at its model again.
        if (found.holdsStep) agent?.nudge();
        return { ok: true, model, reply, milliseconds, usage, cost, found };
      } catch (error) {
        const kind = error instanceof Failure ? error.kind : 'needs-owner';
        return { ok: false, kind, problem: toProblem(error) };
      }
    },
    async signIn(draft, options = {}) {
      const context = contextFor(draft);
      const cli = cliOf(context);
      const program = await (cli === CLAUDE ? accountToSignIn(context) : findCli(context, cli));
      await signIn(context, cli, program, options);
      agent?.nudge();
      return detect(draft);
    },
    async install(draft, options = {}) {
      const context = contextFor(draft);
      await install(context, cliOf(context), options);
      agent?.nudge();
      return detect(draft);
    },
  };
}
