import { InputError, messageOf } from '../../src-shared/failure.ts';
import { cardOf, checkAnswers } from '../../src-shared/onboarding.ts';
import type { RailDraft } from '../../src-shared/rails.ts';
import type { RailChoice } from '../../src-shared/settings.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { splitCommandLine } from '../config/command-line.ts';
import { applyChanges, saveKey } from './settings.ts';

export function commandWords(line: string): string[] {
  try {
    return splitCommandLine(line.trim());
  } catch (error) {
    throw new InputError('bad_command', `The command ${messageOf(error)}`);
  }
}

/** Each other server's key has a name of its own, so that no key is sent where it was not meant. */
function keyNameFor({ rail }: RailChoice, server: string | undefined): string | undefined {
  const name = cardOf(rail)?.key?.secret;
  return name && server ? `${name}.${sha256(server).slice(0, 8)}` : undefined;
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
    api_key_secret:
      kept && kept.base_url === server ? kept.api_key_secret : keyNameFor(choice, server),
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
}
