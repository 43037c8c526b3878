import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { importCommands } from '../../../src-shared/ipc/import.ts';
import { resolveConfigPath } from '../../config/load.ts';
import type { Agent } from '../../host/agent.ts';
import { BACKUP_FILE } from '../client-files.ts';
import type { Context, Handlers } from '../handler.ts';

function started(agent: Agent, { api }: Context): string {
  agent.start();
  api.changed('agents');
  return agent.id;
}

export const importHandlers: Handlers<typeof importCommands> = {
  async 'import.choose'(_args, { harness, client }) {
    const title = 'Choose the folder that holds agent.yaml';
    const [folder] = await client.files.pick({ title, what: 'folder' });
    if (!folder) return null;
    if (!existsSync(resolveConfigPath(folder))) {
      const message = `There is no agent.yaml in "${basename(folder)}". Choose the agent's own folder, which holds that file.`;
      throw new InputError('no_agent_here', message);
    }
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

  'import.removed': async (_args, { harness }) =>
    (await import('../operations/import.ts')).removedCopies(harness),

  async 'import.bringBack'({ id, copy }, context) {
    const removed = (await import('../operations/import.ts'))
      .removedCopies(context.harness)
      .find((each) => each.id === id && each.copy === (copy ?? each.copy));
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
