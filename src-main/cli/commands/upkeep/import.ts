import { InputError } from '../../../../src-shared/failure.ts';
import type { ImportPreview } from '../../../../src-shared/onboarding.ts';
import type { Agent } from '../../../api/operations/agents.ts';
import {
  describeCounts,
  describeDifference,
  hasKeychain,
  importAgent,
  moveSecretsToKeychain,
  previewImport,
} from '../../../api/operations/import.ts';
import { describePythonWatcher } from '../../../api/operations/service.ts';
import { oneLine, printNote, report } from '../../output.ts';
import { askYes, canAsk } from '../../prompts.ts';
import { untilStopped, withHarness } from '../../session.ts';
import { retirePythonWatcher } from '../service/python-service.ts';

export interface ImportFlags {
  dryRun?: boolean;
  yes?: boolean;
  stopPython?: boolean;
  moveSecrets?: boolean;
  json?: boolean;
}

export function importFolder(config: string, flags: ImportFlags): Promise<void> {
  return withHarness(async (harness) => {
    const preview = await previewImport(harness.machine, config);
    const { configPath, name, differences, programs, pythonWatcher } = preview;
    const listing = { config: configPath, name, differences, programs };
    if (flags.dryRun) {
      return report(flags, { ...listing, python_watcher: pythonWatcher }, () => [
        ...describe(preview),
        ...(pythonWatcher ? [describePythonWatcher(pythonWatcher, configPath)] : []),
      ]);
    }
    if (!flags.json) printNote(...describe(preview));
    const backups = await retirePythonWatcher(
      harness.machine,
      configPath,
      flags.stopPython === true,
    );
    const { agent, counts, problems } = await untilStopped((signal) =>
      importAgent(harness, preview, { requireTrust: () => requireTrust(preview, flags), signal }),
    );
    const moved = await offerKeychain(agent, flags);
    const result = {
      ...listing,
      imported: counts,
      problems,
      unit_backups: backups,
      secrets_moved: moved,
    };
    report(flags, result, () => [
      describeCounts(counts),
      ...problems,
      ...(moved.length > 0 ? [`Moved into the keychain: ${moved.join(', ')}.`] : []),
      ...(moved.length === 0 && agent.secrets.location !== 'keychain'
        ? [
            'Its secrets stay in their files. --move-secrets moves them into the keychain, and Python cannot start afterwards.',
          ]
        : []),
      `To keep it running: toll-harness install-service "${configPath}"`,
    ]);
  });
}

function describe({ name, differences, programs }: ImportPreview): string[] {
  const list = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  ${oneLine(line)}`)] : [];
  return [
    ...list(`What will differ for ${oneLine(name)}:`, differences.map(describeDifference)),
    differences.length > 0
      ? 'Every other key and variable is honoured.'
      : 'Every key and variable is honoured.',
    ...list('It runs these with your rights:', programs),
  ];
}

/** Someone who stops the Python service of a folder has been running its programs all along. */
async function requireTrust(
  { programs, pythonWatcher }: ImportPreview,
  flags: ImportFlags,
): Promise<void> {
  if (flags.yes || pythonWatcher) return;
  if (canAsk() && (await askYes('Do you trust this folder to run them?'))) return;
  throw new InputError(
    'untrusted',
    `Nothing was imported. The folder would run ${programs.join('; ')}. Add --yes if you trust it.`,
  );
}

async function offerKeychain(agent: Agent, flags: ImportFlags): Promise<string[]> {
  if (agent.secrets.location === 'keychain') return [];
  const question =
    'Move its secrets into the keychain? The Python harness cannot start afterwards.';
  const agreed =
    flags.moveSecrets ??
    (canAsk() && !flags.yes && (await hasKeychain()) && (await askYes(question)));
  return agreed ? moveSecretsToKeychain(agent) : [];
}
