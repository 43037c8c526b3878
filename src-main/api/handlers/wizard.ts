import { basename } from 'node:path';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { wizardCommands } from '../../../src-shared/ipc/wizard.ts';
import {
  cardOf,
  checkAnswers,
  type FieldProblem,
  type SetupAnswers,
  type SetupState,
} from '../../../src-shared/onboarding.ts';
import type { Agent } from '../../host/agent.ts';
import type { SetupProgress, Wizard } from '../../setup/index.ts';
import { BACKUP_FILE } from '../client-files.ts';
import type { Context, Handlers } from '../handler.ts';

async function wizardOf({ harness, client }: Context): Promise<Wizard> {
  const { Wizard } = await import('../../setup/index.ts');
  return new Wizard(harness, client.name);
}

async function advance(
  context: Context,
  step: (wizard: Wizard, progress: SetupProgress) => Promise<SetupState>,
): Promise<SetupState> {
  const wizard = await wizardOf(context);
  const { api, client } = context;
  function onProgress(state: SetupState): void {
    if (state.step !== 'checking') return;
    client.wizard.checks = state;
    wizard.save({ answers: {}, ...wizard.draft(), page: 'ready' });
    api.changed('wizard');
  }
  client.wizard.step ??= step(wizard, { onProgress }).finally(() => {
    client.wizard.step = undefined;
    client.wizard.checks = undefined;
    api.changed('wizard', 'agents');
  });
  return client.wizard.step;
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

function started(agent: Agent, { api }: Context): string {
  agent.start();
  api.changed('agents');
  return agent.id;
}

export const wizardHandlers: Handlers<typeof wizardCommands> = {
  async 'wizard.place'(_args, context) {
    const wizard = await wizardOf(context);
    const draft = wizard.draft();
    return { draft, committed: draft?.page === 'ready' || wizard.isCommitted() };
  },

  'wizard.save': async ({ draft }, context) => (await wizardOf(context)).save(draft),
  'wizard.lookUpToken': async ({ token }, context) => (await wizardOf(context)).lookUpToken(token),
  'wizard.checks': (_args, { client }) => client.wizard.checks ?? null,
  'wizard.close': async (_args, context) => (await wizardOf(context)).close(),
  'wizard.hasKeychain': async (_args, context) => (await wizardOf(context)).hasKeychain(),

  'wizard.check': ({ answers, hasKey }, { harness }) => [
    ...checkAnswers(answers),
    ...(hasKey || mayHoldKey(answers) ? [] : missingKey(answers, harness.machine.env)),
  ],

  'wizard.submit': ({ secrets }, context) =>
    advance(context, (wizard, progress) => wizard.submit(secrets, progress)),

  'wizard.confirm': ({ digest }, context) =>
    advance(context, (wizard, progress) => wizard.confirm(digest, progress)),

  'wizard.giveToken': ({ token }, context) =>
    advance(context, (wizard, progress) => wizard.giveToken(token, progress)),

  async 'wizard.goLive'({ agentId }, context) {
    await (await wizardOf(context)).goLive(await context.harness.agent(agentId), 'rail');
  },

  async 'import.choose'(_args, { harness, client }) {
    const title = 'Choose the folder that holds agent.yaml';
    const [folder] = await client.files.pick({ title, what: 'folder' });
    if (!folder) return null;
    const { previewImport } = await import('../../python-import/index.ts');
    const preview = await previewImport(harness.machine, folder);
    return { ...preview, id: client.rememberPath(preview.configPath) };
  },

  async 'import.run'({ id, allowPrograms, stopPython, moveSecrets }, context) {
    const { harness, client } = context;
    const { previewImport, importAgent, describeCounts, moveSecretsToKeychain } =
      await import('../operations/import.ts');
    const preview = await previewImport(harness.machine, client.chosenPath(id));
    function requireTrust(): void {
      const message = 'This folder names programs of its own. Allow them to run, or leave it out.';
      if (!allowPrograms) throw new InputError('programs_not_allowed', message);
    }
    const options = { requireTrust, stopPython };
    const { agent, counts, problems } = await importAgent(harness, preview, options);
    if (moveSecrets)
      await moveSecretsToKeychain(agent).catch((error: unknown) => problems.push(messageOf(error)));
    const summary = preview.fromPython ? describeCounts(counts) : null;
    return { agentId: started(agent, context), summary, problems };
  },

  'import.removed': (_args, { harness }) => harness.registry.archived(),

  async 'import.bringBack'({ id }, context) {
    const removed = context.harness.registry.archived().find((agent) => agent.id === id);
    if (!removed) throw new InputError('unknown_agent', 'That agent is back in the list already.');
    return started(await context.harness.add(removed.configPath), context);
  },

  async 'restore.choose'(_args, { client }) {
    const [path] = await client.files.pick({
      title: 'Choose a backup',
      what: 'file',
      types: [BACKUP_FILE],
    });
    return path ? { id: client.rememberPath(path), name: basename(path) } : null;
  },

  async 'restore.preview'({ id, passphrase }, { client }) {
    const { previewBackup } = await import('../../backup/index.ts');
    return previewBackup(client.chosenPath(id), passphrase);
  },

  'restore.run': ({ id, passphrase, jobId }, context) =>
    context.client.jobs.run(jobId, async (job) => {
      const { restoreAgent } = await import('../../backup/index.ts');
      const agent = await restoreAgent(context.harness, context.client.chosenPath(id), passphrase, {
        signal: job.signal,
        onProgress: (done, total) => job.report({ label: 'Restoring…', done, total }),
      });
      return started(agent, context);
    }),
};
