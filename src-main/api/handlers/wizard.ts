import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { wizardCommands } from '../../../src-shared/ipc/wizard.ts';
import {
  cardOf,
  checkAnswers,
  type FieldProblem,
  type SetupAnswers,
  type SetupOutcome,
  type SetupState,
} from '../../../src-shared/onboarding.ts';
import type { Agent } from '../../host/agent.ts';
import type { SetupProgress, Wizard } from '../../setup/index.ts';
import type { Desktop, Handlers } from '../../desktop/desktop.ts';
import { BACKUP_FILES } from './settings.ts';

/** The paths that the owner chose in a dialog, by the ids that the window knows them by. */
const chosen = new Map<string, string>();

/** The setup step that is running. A window that is reopened meanwhile joins it. */
let advancing: Promise<SetupState> | undefined;
let checks: SetupOutcome | null = null;

function remember(path: string): string {
  const id = randomUUID();
  chosen.set(id, path);
  return id;
}

function pathOf(id: string): string {
  const path = chosen.get(id);
  if (path) return path;
  throw new InputError('nothing_chosen', 'Choose the file or folder again.');
}

async function wizardOf({ harness }: Desktop): Promise<Wizard> {
  const { Wizard } = await import('../../setup/index.ts');
  return new Wizard(harness);
}

async function advance(
  desktop: Desktop,
  step: (wizard: Wizard, progress: SetupProgress) => Promise<SetupState>,
): Promise<SetupState> {
  const wizard = await wizardOf(desktop);
  function onProgress(state: SetupState): void {
    if (state.step !== 'checking') return;
    checks = state;
    wizard.save({ answers: {}, ...wizard.draft(), page: 'ready' });
    desktop.changed('wizard');
  }
  advancing ??= step(wizard, { onProgress }).finally(() => {
    advancing = undefined;
    checks = null;
    desktop.changed('wizard', 'agents');
  });
  return advancing;
}

/** An agent that goes live starts with its practice agent's key, and has a name before its rail. */
function mayHoldKey({ registered, name }: SetupAnswers): boolean {
  return !registered && Boolean(name);
}

/** Told on the first page, though only a submission knows for sure what is stored. */
function missingKey({ rail, modelUrl }: SetupAnswers, env: NodeJS.ProcessEnv): FieldProblem[] {
  const card = cardOf(rail);
  const isMissing = card?.access === 'key' && !modelUrl?.trim() && !env[card.key?.variable ?? ''];
  return isMissing ? [{ field: 'apiKey', message: 'Paste your API key.' }] : [];
}

function started(agent: Agent, desktop: Desktop): string {
  agent.start();
  desktop.changed('agents');
  return agent.id;
}

export const wizardHandlers: Handlers<typeof wizardCommands> = {
  async 'wizard.place'(_args, desktop) {
    const wizard = await wizardOf(desktop);
    const draft = wizard.draft();
    return { draft, committed: draft?.page === 'ready' || wizard.isCommitted() };
  },

  'wizard.save': async ({ draft }, desktop) => (await wizardOf(desktop)).save(draft),
  'wizard.lookUpToken': async ({ token }, desktop) => (await wizardOf(desktop)).lookUpToken(token),
  'wizard.checks': () => checks,
  'wizard.close': async (_args, desktop) => (await wizardOf(desktop)).close(),
  'wizard.hasKeychain': async (_args, desktop) => (await wizardOf(desktop)).hasKeychain(),

  'wizard.check': ({ answers, hasKey }, { harness }) => [
    ...checkAnswers(answers),
    ...(hasKey || mayHoldKey(answers) ? [] : missingKey(answers, harness.machine.env)),
  ],

  'wizard.submit': ({ secrets }, desktop) =>
    advance(desktop, (wizard, progress) => wizard.submit(secrets, progress)),

  'wizard.confirm': ({ digest }, desktop) =>
    advance(desktop, (wizard, progress) => wizard.confirm(digest, progress)),

  'wizard.giveToken': ({ token }, desktop) =>
    advance(desktop, (wizard, progress) => wizard.giveToken(token, progress)),

  async 'wizard.goLive'({ agentId }, desktop) {
    await (await wizardOf(desktop)).goLive(await desktop.harness.agent(agentId), 'rail');
  },

  async 'import.choose'(_args, { harness, dialogs }) {
    const title = 'Choose the folder that holds agent.yaml';
    const [folder] = await dialogs.open({ title, properties: ['openDirectory'] });
    if (!folder) return null;
    const { previewImport } = await import('../../python-import/index.ts');
    const preview = await previewImport(harness.machine, folder);
    return { ...preview, id: remember(preview.configPath) };
  },

  async 'import.run'({ id, allowPrograms, stopPython, moveSecrets }, desktop) {
    const { harness } = desktop;
    const { previewImport, importFromPython, describeCounts } =
      await import('../../python-import/index.ts');
    const { configPath, programs, fromPython } = await previewImport(harness.machine, pathOf(id));
    if (programs.length > 0 && !allowPrograms) {
      const message = 'This folder names programs of its own. Allow them to run, or leave it out.';
      throw new InputError('programs_not_allowed', message);
    }
    if (stopPython) {
      const { stopPythonService } = await import('../../service/index.ts');
      await stopPythonService(harness.machine, configPath);
    }
    const agent = await harness.add(configPath);
    const report = fromPython ? await importFromPython(agent) : undefined;
    const problems = [...(report?.problems ?? [])];
    if (moveSecrets) {
      const { moveSecretsToKeychain } = await import('../../python-import/import-secrets.ts');
      await moveSecretsToKeychain(agent).catch((error: unknown) => problems.push(messageOf(error)));
    }
    const summary = report ? describeCounts(report.counts) : null;
    return { agentId: started(agent, desktop), summary, problems };
  },

  'import.removed': (_args, { harness }) => harness.registry.archived(),

  async 'import.bringBack'({ id }, desktop) {
    const removed = desktop.harness.registry.archived().find((agent) => agent.id === id);
    if (!removed) throw new InputError('unknown_agent', 'That agent is back in the list already.');
    return started(await desktop.harness.add(removed.configPath), desktop);
  },

  async 'restore.choose'(_args, { dialogs }) {
    const [path] = await dialogs.open({
      title: 'Choose a backup',
      properties: ['openFile'],
      filters: BACKUP_FILES,
    });
    return path ? { id: remember(path), name: basename(path) } : null;
  },

  async 'restore.preview'({ id, passphrase }) {
    const { previewBackup } = await import('../../backup/index.ts');
    return previewBackup(pathOf(id), passphrase);
  },

  'restore.run': ({ id, passphrase, jobId }, desktop) =>
    desktop.jobs.run(jobId, async (job) => {
      const { restoreAgent } = await import('../../backup/index.ts');
      const agent = await restoreAgent(desktop.harness, pathOf(id), passphrase, {
        signal: job.signal,
        onProgress: (done, total) => job.report({ label: 'Restoring…', done, total }),
      });
      return started(agent, desktop);
    }),
};
