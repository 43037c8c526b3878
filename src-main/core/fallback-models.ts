import { endingOf } from '../../src-shared/call-endings.ts';
import type { AgentConfig, FallbackSettings } from '../../src-shared/config.ts';
import { Failure, messageOf } from '../../src-shared/failure.ts';
import { FALLBACK_NOTICE } from '../../src-shared/notice.ts';
import { mayDoBenchWork, modelNameOf, withOwnKey } from '../config/fallbacks.ts';
import { createRail } from '../rails/index.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { Fallback, Fallbacks } from '../runtime/fallbacks.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RunHandle } from '../runtime/run-handle.ts';
import type { AgentCore } from './agent-core.ts';
import { railContext } from './rail.ts';

const MINUTE_MS = 60_000;
/** A shorter outage is waited out, since a change of model costs the cache and the thinking. */
const LONG_OUTAGE_MS = 5 * MINUTE_MS;
/** Failures further apart than this are not one outage. */
const OUTAGE_GAP_MS = 60 * MINUTE_MS;
/** How long a model that is down is left alone. Trying one that hangs takes minutes of a step. */
const REST_MS = {
  least: MINUTE_MS,
  'needs-owner': 5 * MINUTE_MS,
  outage: 15 * MINUTE_MS,
  most: 60 * MINUTE_MS,
};

interface Model {
  id: string;
  name: string;
  doesBenchWork: boolean;
  /** These two are absent for the first model, whose rail the agent makes. */
  settings?: FallbackSettings;
  rail?: Rail;
  down?: { failure: Failure; until: number; nudges: number };
  /** False until it has answered, in this process and since it last failed. */
  isAnswering: boolean;
}

/** Stored, so that an outage grows long over several short processes too. */
interface Outage {
  since: number;
  last: number;
}

const outageKey = ({ id }: Model): string => `model.outage:${id}`;

function idOf({ adapter, model_id, base_url, command, module }: AgentConfig['model']): string {
  return sha256(JSON.stringify([adapter, model_id, base_url, command, module])).slice(0, 12);
}

/** An agent's models in the owner's order: each call goes to the first that is not down. */
export class FallbackModels implements Fallbacks {
  readonly #core: AgentCore;
  readonly #nudges: () => number;
  readonly #models: [first: Model, ...fallbacks: Model[]];

  /** `nudges` counts the times that the owner has fixed something, after which none counts as down. */
  constructor(core: AgentCore, config: AgentConfig, nudges: () => number) {
    const { model } = config;
    this.#core = core;
    this.#nudges = nudges;
    this.#models = [
      { id: idOf(model), name: modelNameOf(model), doesBenchWork: true, isAnswering: false },
      ...(model.fallbacks ?? []).map((settings, place) => ({
        id: `${place}:${idOf(settings)}`,
        name: modelNameOf(settings),
        settings: withOwnKey(settings, model),
        doesBenchWork: mayDoBenchWork(settings, config),
        isAnswering: false,
      })),
    ];
  }

  async choose(run: RunHandle): Promise<Fallback | undefined> {
    if (run.parent) return this.choose(run.parent);
    const [first] = this.#models;
    const allowed = this.#models.filter((model) => run.purpose === 'goal' || model.doesBenchWork);
    const { down } = first;
    // Setup's test is of the first model itself.
    if (!down || !this.#isDown(first) || allowed.length === 1 || run.purpose === 'canary')
      return undefined;
    if (run.isBid || run.purpose === 'repair') {
      // Of its own scope, so that it holds up none of the work that a fallback can do.
      const message = `Work that is not owed waits for ${first.name}. ${down.failure.message}`;
      throw new Failure('outage', 'first_model_down', message, { scope: 'run' });
    }
    for (const model of allowed.slice(1)) {
      const rail = this.#isDown(model) ? undefined : await this.#railOf(model);
      if (rail) return { id: model.id, rail, contextWindow: model.settings?.context_window_tokens };
    }
    const { kind, code, message } = down.failure;
    const retryAt = Math.min(...allowed.map((model) => model.down?.until ?? Infinity));
    const others = allowed.slice(1).map((model) => `${model.name}: ${model.down?.failure.message}`);
    const text = `${message} No fallback can be used either. ${others.join(' ')}`;
    throw new Failure(kind, code, text, { retryAt, cause: down.failure });
  }

  noteAnswer(rail: Rail): void {
    const model = this.#modelOf(rail);
    const { inbox, state } = this.#core.store;
    const [first] = this.#models;
    if (model !== first && first.down) this.#tellOwner(model, first.down.failure);
    if (model.isAnswering) return;
    Object.assign(model, { isAnswering: true, down: undefined });
    state.set(outageKey(model), undefined);
    if (model === first) inbox.clear(FALLBACK_NOTICE);
  }

  noteFailure(rail: Rail, failure: Failure): void {
    const model = this.#modelOf(rail);
    if (failure.kind === 'attempt' || failure.scope === 'run') return;
    model.isAnswering = false;
    const isLasting = failure.kind === 'needs-owner' || endingOf(failure) === 'usage-limit';
    if (isLasting || this.#isLongOutage(model, failure)) this.#rest(model, failure);
  }

  #modelOf(rail: Rail): Model {
    return this.#models.find((each) => each.rail === rail) ?? this.#models[0];
  }

  #isDown({ down }: Model): boolean {
    const leftMs = (down?.until ?? 0) - this.#core.clock.now();
    // More than the longest rest is left only when the clock was set back.
    return leftMs > 0 && leftMs <= REST_MS.most && down?.nudges === this.#nudges();
  }

  #rest(model: Model, failure: Failure): void {
    const now = this.#core.clock.now();
    const usual = REST_MS[failure.kind === 'outage' ? 'outage' : 'needs-owner'];
    const ms = failure.retryAt === undefined ? usual : failure.retryAt - now;
    const until = now + Math.min(REST_MS.most, Math.max(REST_MS.least, ms));
    model.down = { failure, until, nudges: this.#nudges() };
  }

  #isLongOutage(model: Model, { retryAt = 0 }: Failure): boolean {
    const { clock, store } = this.#core;
    const now = clock.now();
    const known = store.state.get<Outage>(outageKey(model));
    const since = known && Math.abs(now - known.last) <= OUTAGE_GAP_MS ? known.since : now;
    store.state.set(outageKey(model), { since, last: now } satisfies Outage);
    return Math.max(now, retryAt) - since >= LONG_OUTAGE_MS;
  }

  /** Undefined for one that cannot be made, which then counts as down. */
  async #railOf(model: Model): Promise<Rail | undefined> {
    if (model.rail || !model.settings) return model.rail;
    try {
      const made = await createRail(railContext(model.settings, this.#core.machine, this.#core));
      // Another lane may have made it meanwhile.
      model.rail ??= made;
    } catch (error) {
      this.#rest(model, new Failure('needs-owner', 'bad_fallback', messageOf(error)));
    }
    return model.rail;
  }

  #tellOwner(model: Model, failure: Failure): void {
    const [first, ...fallbacks] = this.#models;
    const doesBenchWork = fallbacks.some((each) => each.doesBenchWork && !this.#isDown(each));
    const what = doesBenchWork
      ? 'Owed work and your goals go on, and no new bids are made.'
      : 'Your goals go on. Bench work waits, since no fallback of the agent’s brand can take it.';
    const needsOwner = failure.kind === 'needs-owner';
    this.#core.store.inbox.raise({
      key: FALLBACK_NOTICE,
      kind: needsOwner ? 'sign-in' : 'fallback',
      title: `Switched to ${model.name}`,
      body: `${what} The agent returns to ${first.name} when it can.\n${failure.message}`,
      needsOwner,
      data: { code: failure.code },
    });
  }
}
