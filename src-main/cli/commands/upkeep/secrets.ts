import { text as readAll } from 'node:stream/consumers';
import { InputError } from '../../../../src-shared/failure.ts';
import { cardOf, cleanPasted } from '../../../../src-shared/onboarding.ts';
import { saveAgentConfig } from '../../../config/save.ts';
import { replaceToken } from '../../../setup/index.ts';
import { recordOwnerAction } from '../../../core/owner-action.ts';
import { print, report } from '../../output.ts';
import { askSecret, canAsk } from '../../prompts.ts';
import { withAgent } from '../../session.ts';

export function listSecrets(config: string, flags: { json?: boolean }): Promise<void> {
  return withAgent(config, async ({ secrets }) => {
    const names = await secrets.names();
    const place = secrets.location === 'keychain' ? 'the keychain' : 'owner-only files';
    report(flags, { location: secrets.location, names }, () =>
      names.length > 0
        ? [`In ${place}:`, ...names.map((name) => `  ${name}`)]
        : 'It has no secrets.',
    );
  });
}

export function setSecret(config: string, name: string): Promise<void> {
  return withAgent(config, async (agent) => {
    const value = cleanPasted(
      canAsk() ? await askSecret(`Paste ${name}`) : await readAll(process.stdin),
    );
    if (!value)
      throw new InputError('blank_secret', 'Nothing was stored: give the value on stdin.');
    const { model, toll_bench: bench } = agent.config();
    if (name === bench.token_secret) {
      await replaceToken(agent, value);
    } else {
      await agent.secrets.set(name, value);
      const isRailKey = model.adapter !== 'module' && cardOf(model.adapter)?.key?.secret === name;
      if (isRailKey && !model.api_key_secret)
        saveAgentConfig(agent.configPath, { model: { api_key_secret: name } });
      recordOwnerAction(agent, 'secret_saved', `Saved the secret ${name}`);
      agent.nudge();
    }
    print(`${name} is stored.`);
  });
}
