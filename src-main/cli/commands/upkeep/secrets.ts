import { saveSecret } from '../../../api/operations/settings.ts';
import { print, report } from '../../output.ts';
import { readSecret } from '../../prompts.ts';
import { agentAction } from '../../session.ts';

export const listSecrets = agentAction(async ({ secrets }, flags: { json?: boolean }) => {
  const names = await secrets.names();
  const place = secrets.location === 'keychain' ? 'the keychain' : 'owner-only files';
  report(flags, { location: secrets.location, names }, () =>
    names.length > 0 ? [`In ${place}:`, ...names.map((name) => `  ${name}`)] : 'It has no secrets.',
  );
});

export const setSecret = agentAction(async (agent, name: string) => {
  await saveSecret(agent, name, await readSecret(`Paste ${name}`));
  print(`${name} is stored.`);
});
