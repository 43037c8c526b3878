import { resolve } from 'node:path';
import { InputError } from '../../../../src-shared/failure.ts';
import {
  backUpAgent,
  backUpForMove,
  previewBackup,
  restoreAgent,
} from '../../../api/operations/backup.ts';
import { type JsonFlag, oneLine, print, printNote, report } from '../../output.ts';
import { askSecret, askYes, canAsk, readSecret } from '../../prompts.ts';
import { agentAction, untilStopped, withHarness } from '../../session.ts';

export interface RestoreFlags extends JsonFlag {
  yes?: boolean;
}

export const backUp = agentAction(async (agent, file: string, { move }: { move?: boolean }) => {
  const passphrase = await readSecret('Choose a passphrase');
  if (canAsk() && passphrase !== (await askSecret('The same again')))
    throw new InputError('mismatch', 'The two passphrases differ. Nothing was written.');
  const write = move ? backUpForMove : backUpAgent;
  await untilStopped((signal) => write(agent, resolve(file), passphrase, { signal }));
  print(`The backup is in ${resolve(file)}`);
  if (move)
    print('This copy is retired. Restore the backup soon: the deadlines of its deals still run.');
});

async function requireTrust(programs: string[], { yes }: RestoreFlags): Promise<void> {
  if (programs.length === 0 || yes) return;
  printNote(
    'Its settings name programs, which it would run:',
    ...programs.map((each) => `  ${oneLine(each)}`),
  );
  if (canAsk() && (await askYes('Do you trust them?'))) return;
  throw new InputError(
    'untrusted',
    'Nothing was restored. If you trust those programs, add --yes.',
  );
}

export async function restore(file: string, flags: RestoreFlags): Promise<void> {
  const passphrase = await readSecret('Its passphrase');
  const { name, programs } = await previewBackup(file, passphrase);
  await requireTrust(programs, flags);
  await withHarness(async (harness) => {
    const { id, configPath } = await untilStopped((signal) =>
      restoreAgent(harness, file, passphrase, { signal }),
    );
    report(flags, { id, name, config: configPath, paused: true }, () => [
      `${oneLine(name)} is restored, and paused. Once no other copy is running:`,
      `  toll-harness resume "${configPath}"`,
    ]);
  });
}

export const bringBack = agentAction((agent) => {
  agent.bringBack();
  agent.resume();
  print('It may act here again. It knows nothing of what the other copy did.');
});
