import { randomBytes } from 'node:crypto';
import { type FallbackSettings, MOST_FALLBACKS } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { isObject, type JsonObject, object } from '../../src-shared/json.ts';
import { cardOf, checkAnswers } from '../../src-shared/onboarding.ts';
import type { RailDraft } from '../../src-shared/rails.ts';
import { type FallbackView, type RailChoice, railChoice } from '../../src-shared/settings.ts';
import { joinCommandLine } from '../config/command-line.ts';
import {
  brandOf,
  keyNameOf,
  mayDoBenchWork,
  modelNameOf,
  withOwnKey,
} from '../config/fallbacks.ts';
import { serverKeyName, serverOf } from '../config/key-name.ts';
import { readConfigSource } from '../config/source.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { draftOf } from './change-rail.ts';
import { applyChanges, saveKey } from './settings.ts';

/** In the name of a key that was pasted for one fallback, and that goes when the fallback does. */
const OWN_KEY = '.fallback-';

export async function readFallbacks(
  core: AgentCore,
): Promise<{ brand: string | null; models: FallbackView[] }> {
  const config = core.config();
  const { fallbacks = [] } = config.model;
  const secrets = fallbacks.length > 0 ? await core.secrets.names() : [];
  const models = fallbacks.map((model) => ({
    name: modelNameOf(model),
    choice: railChoice.parse({
      rail: model.adapter === 'module' ? undefined : model.adapter,
      model: model.model_id,
      command: model.command && joinCommandLine(model.command),
      modelUrl: model.base_url,
      region: model.region,
      profile: model.profile,
    }),
    brand: model.brand,
    doesBenchWork: mayDoBenchWork(model, config),
    hasSavedKey: secrets.includes(keyNameOf(withOwnKey(model, config.model)) ?? ''),
  }));
  return { brand: brandOf(config) ?? null, models };
}

/** The list as the file spells it, so that a change to one entry writes no default into another. */
function writtenFallbacks({ configPath }: AgentCore): JsonObject[] {
  const { fallbacks } = object(readConfigSource(configPath).values.model);
  return Array.isArray(fallbacks) ? fallbacks.filter(isObject) : [];
}

async function writeFallbacks(core: AgentCore, list: JsonObject[]): Promise<void> {
  const before = core.config().model.fallbacks ?? [];
  // Saving checks the list, and writes nothing unless it loads.
  applyChanges(core, {
    model: { fallbacks: list.length > 0 ? (list as FallbackSettings[]) : null },
  });
  const inUse = [core.config().model, ...list].map((model) => model.api_key_secret);
  for (const { api_key_secret: name } of before)
    if (name?.includes(OWN_KEY) && !inUse.includes(name)) await core.secrets.delete(name);
}

/** The settings that a form's choice gives the fallback at this place, or a new one at the end. */
function chosenSettings(core: AgentCore, place: number, choice: RailChoice): RailDraft {
  const saved = core.config().model.fallbacks?.[place];
  const draft = draftOf(choice);
  const { adapter, base_url } = draft;
  const isSameServer =
    saved?.adapter === adapter &&
    serverOf(adapter, saved?.base_url) === serverOf(adapter, base_url);
  const kept = isSameServer ? saved?.api_key_secret : undefined;
  return { ...draft, api_key_secret: kept ?? serverKeyName(adapter, base_url) };
}

/** What a test of the form's choice calls: the fallback as it would run. */
export function fallbackDraft(core: AgentCore, place: number, choice: RailChoice): RailDraft {
  const { model } = core.config();
  const saved = model.fallbacks?.[place];
  const kept = saved?.adapter === choice.rail ? saved : undefined;
  return withOwnKey({ ...kept, ...chosenSettings(core, place, choice) }, model);
}

export async function saveFallback(
  core: AgentCore,
  form: { place: number; choice: RailChoice; key?: string; brand?: string },
): Promise<void> {
  const { place, choice } = form;
  const list = writtenFallbacks(core);
  const [problem] = checkAnswers({ ...choice, registered: true });
  if (problem) throw new InputError('bad_model_settings', problem.message);
  if (choice.rail === 'demo')
    throw new InputError('bad_model_settings', 'The demo brain is a script. Choose a real model.');
  if (place > list.length || place >= MOST_FALLBACKS) {
    const message = `There is no such place in the list, which holds up to ${MOST_FALLBACKS} models.`;
    throw new InputError('no_such_fallback', message);
  }
  const draft = chosenSettings(core, place, choice);
  const usual = cardOf(choice.rail)?.key?.secret;
  // A name of its own, since the first model may use another account of the same vendor.
  const keyName = `${serverKeyName(draft.adapter, draft.base_url) ?? usual}${OWN_KEY}${randomBytes(4).toString('hex')}`;
  if (usual && (await saveKey(core, keyName, form.key, 'Saved a key for a fallback model')))
    draft.api_key_secret = keyName;
  const kept = core.config().model.fallbacks?.[place]?.adapter === draft.adapter && list[place];
  list[place] = { ...kept, ...draft, brand: form.brand?.trim() || undefined };
  await writeFallbacks(core, list);
}

/** Keeps the fallbacks at these places, in this order. */
export async function orderFallbacks(core: AgentCore, places: number[]): Promise<void> {
  const list = writtenFallbacks(core);
  const kept = [...new Set(places)].map((place) => list[place]).filter(isObject);
  if (kept.length < places.length)
    throw new InputError(
      'no_such_fallback',
      'The list of fallbacks has changed. Look at it again.',
    );
  await writeFallbacks(core, kept);
}
