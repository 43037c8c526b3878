// What a fallback model may do, and which key it may use.
import { suggestBrand } from '../../src-shared/brands.ts';
import type { AgentConfig, FallbackSettings, ModelSettings } from '../../src-shared/config.ts';
import { RAIL_CARDS, type RailCard, type RailDraft } from '../../src-shared/rails.ts';
import { serverKeyName, serverOf } from './key-name.ts';

function cardFor({ adapter }: RailDraft): RailCard | undefined {
  return Object.values<RailCard>(RAIL_CARDS).find(({ rail }) => rail === adapter);
}

function modelIdOf(model: ModelSettings): string | undefined {
  return model.model_id ?? cardFor(model)?.defaultModel;
}

/** The model as the owner knows it. */
export function modelNameOf(model: ModelSettings): string {
  return modelIdOf(model) ?? cardFor(model)?.title ?? model.adapter;
}

/** The brand that the agent is registered with. */
export function brandOf({ agent, model }: AgentConfig): string | undefined {
  const id = model.model_id ?? agent?.intelligence;
  return agent?.intelligence_brand ?? suggestBrand(id)?.brand ?? agent?.intelligence;
}

/**
 * The bench ranks a brand, so only a model of the agent's own may work there. A brand that the id
 * shows overrules one that the settings state, and a model of no known brand counts as another's.
 */
export function mayDoBenchWork(fallback: FallbackSettings, config: AgentConfig): boolean {
  const id = modelIdOf(fallback);
  if (id !== undefined && id === modelIdOf(config.model)) return true;
  const brand = suggestBrand(id)?.brand ?? fallback.brand;
  return brand !== undefined && brand.toLowerCase() === brandOf(config)?.toLowerCase();
}

/** The name of the secret that holds a model's key, if its rail takes one. */
export function keyNameOf(model: RailDraft): string | undefined {
  return model.api_key_secret ?? cardFor(model)?.key?.secret;
}

/**
 * A fallback that names no key gets none that was given for another server: neither the vendor's,
 * nor one that the first model's server keeps under the vendor's usual name.
 */
export function withOwnKey<Settings extends RailDraft>(
  fallback: Settings,
  first: ModelSettings,
): Settings {
  if (fallback.api_key_secret) return fallback;
  const usual = keyNameOf(fallback);
  const isTaken =
    usual === keyNameOf(first) && serverOf(first.adapter, first.base_url) !== undefined;
  const own = serverKeyName(fallback.adapter, fallback.base_url);
  return { ...fallback, api_key_secret: own ?? (isTaken ? `${usual}.vendor` : undefined) };
}
