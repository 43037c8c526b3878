import type { ModelSettings } from '../../src-shared/config.ts';
import { InputError, messageOf } from '../../src-shared/failure.ts';
import { cardOf, checkAnswers } from '../../src-shared/onboarding.ts';
import type { RailDraft } from '../../src-shared/rails.ts';
import type { RailChoice } from '../../src-shared/settings.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { splitCommandLine } from '../config/command-line.ts';
import { misnamedKey, serverKeyName, serverOf, usualName } from '../config/key-name.ts';
import { applyChanges, saveKey } from './settings.ts';
import { checkPrice } from './unpriced-model.ts';

export function commandWords(line: string): string[] {
  try {
    return splitCommandLine(line.trim());
  } catch (error) {
    throw new InputError('bad_command', `The command ${messageOf(error)}`);
  }
}

/** Undefined stands for the vendor's usual name, and for its variable. */
function keyNameAfter(
  saved: ModelSettings | undefined,
  rail: string,
  address?: string,
): string | undefined {
  const isSame =
    saved?.adapter === rail && serverOf(rail, saved.base_url) === serverOf(rail, address);
  if (isSame) return saved.api_key_secret;
  const ofServer = serverKeyName(rail, address);
  if (ofServer || saved?.adapter !== rail) return ofServer;
  const misnamed = misnamedKey(saved);
  // Until the choice is saved, the usual name still holds the key of the server that is being left.
  return misnamed ? `${misnamed.usual}.vendor` : usualName(rail);
}

/** Gives the key of a server that the agent leaves that server's own name. */
async function putKeyAway(core: AgentCore, draft: RailDraft): Promise<void> {
  const saved = core.config().model;
  const misnamed = misnamedKey(saved);
  if (!misnamed || misnamed.ofServer === serverKeyName(draft.adapter, draft.base_url)) return;
  const key = await core.secrets.get(misnamed.usual);
  if (!key) return;
  await core.secrets.set(misnamed.ofServer, key);
  await core.secrets.delete(misnamed.usual);
}

/** The `model` section that a choice makes. An agent that stays on its rail keeps its other keys. */
export function draftOf(choice: RailChoice, core?: AgentCore): RailDraft {
  const { rail } = choice;
  if (!rail) throw new InputError('no_rail', 'Choose how the agent reaches its model.');
  const saved = core?.config().model;
  const kept = saved?.adapter === rail ? saved : undefined;
  const text = (used: boolean, typed?: string): string | undefined =>
    (used && typed?.trim()) || undefined;
  const command = text(rail === 'external', choice.command);
  const server = text(rail === 'openai' || rail === 'anthropic', choice.modelUrl);
  return {
    ...kept,
    adapter: rail,
    model_id: text(true, choice.model) ?? cardOf(rail)?.defaultModel,
    command: command ? commandWords(command) : undefined,
    base_url: server,
    region: text(rail === 'bedrock', choice.region),
    profile: text(rail === 'bedrock', choice.profile),
    api_key_secret: keyNameAfter(saved, rail, server),
  };
}

export async function saveRail(
  core: AgentCore,
  choice: RailChoice,
  pasted?: string,
): Promise<void> {
  const [problem] = checkAnswers({ ...choice, registered: true });
  if (problem) throw new InputError('bad_model_settings', problem.message);
  const draft = draftOf(choice, core);
  const keyName = draft.api_key_secret ?? cardOf(choice.rail)?.key?.secret;
  const hasNewKey = keyName && (await saveKey(core, keyName, pasted, 'Saved a new model key'));
  await putKeyAway(core, draft);
  // These belong to one vendor's program or model, and would mislead another.
  const ofTheOldRail = core.config().model.adapter !== draft.adapter && {
    binary: null,
    extra_args: null,
    claude_config_dirs: null,
    context_window_tokens: null,
    max_tokens: null,
    module: null,
    options: null,
  };
  applyChanges(core, {
    model: {
      ...ofTheOldRail,
      adapter: draft.adapter,
      model_id: draft.model_id ?? null,
      command: draft.command ?? null,
      base_url: draft.base_url ?? null,
      region: draft.region ?? null,
      profile: draft.profile ?? null,
      api_key_secret: (hasNewKey ? keyName : draft.api_key_secret) ?? null,
    },
  });
  await checkPrice(core, core.config().model);
}
