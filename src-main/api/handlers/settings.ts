import { isoTime } from '../../system/clock.ts';
import type { settingsCommands } from '../../../src-shared/ipc/settings.ts';
import { BACKUP_FILE } from '../client-files.ts';
import type { Handlers } from '../handler.ts';
import { safeFilename } from '../safe-filename.ts';

const DOCUMENT_FILES = [
  { name: 'Documents', extensions: ['txt', 'md', 'markdown', 'html', 'htm', 'pdf'] },
];

const load = {
  settings: () => import('../../settings/index.ts'),
  tools: () => import('../../host/tools.ts'),
  service: () => import('../../service/index.ts'),
};

export const settingsHandlers: Handlers<typeof settingsCommands> = {
  'settings.get': async ({ agentId }, { harness }) =>
    (await load.settings()).readSettings(await harness.agent(agentId)),

  'settings.savedKeys': async ({ agentId }, { harness }) =>
    (await load.settings()).savedKeys(await harness.agent(agentId)),

  'settings.change': async ({ agentId, change }, { harness }) =>
    (await load.settings()).changeSettings(await harness.agent(agentId), change),

  async 'settings.replaceToken'({ agentId, token }, { harness }) {
    const { replaceToken } = await import('../../setup/index.ts');
    await replaceToken(await harness.agent(agentId), token);
  },

  async 'settings.moveSecrets'({ agentId }, { harness }) {
    const { moveSecretsToKeychain } = await import('../../python-import/import-secrets.ts');
    await moveSecretsToKeychain(await harness.agent(agentId));
  },

  async 'settings.doctor'({ agentId }, { harness }) {
    const { examineAgent } = await import('../../doctor/index.ts');
    return examineAgent(await harness.agent(agentId));
  },

  async 'settings.pythonWatcher'({ agentId }, { harness }) {
    const { configPath } = await harness.agent(agentId);
    return (await (await load.service()).pythonWatcherOf(harness.machine, configPath)) ?? null;
  },

  async 'settings.stopPython'({ agentId }, { harness }) {
    const agent = await harness.agent(agentId);
    await (await load.service()).stopPythonService(harness.machine, agent.configPath);
    await agent.stop();
    agent.start();
  },

  async 'settings.remove'({ agentId }, { harness, api }) {
    await harness.remove(agentId);
    api.changed('agents');
  },

  async 'settings.backUp'({ agentId, jobId, passphrase, move }, { harness, client }) {
    const { backUpAgent, backUpForMove, checkPassphrase } = await import('../../backup/index.ts');
    checkPassphrase(passphrase);
    const agent = await harness.agent(agentId);
    const day = isoTime(agent.clock.now()).slice(0, 10);
    const name = safeFilename(`${agent.summary().name} ${day}.tollbackup`);
    const file = { name, title: 'Save the backup', types: [BACKUP_FILE] };
    const saved = await client.files.save(file, (path) =>
      client.jobs.run(jobId, (job) =>
        (move ? backUpForMove : backUpAgent)(agent, path, passphrase, {
          signal: job.signal,
          onProgress: (done, total) => job.report({ label: 'Writing the backup…', done, total }),
        }),
      ),
    );
    return saved !== null;
  },

  'grants.save': async ({ agentId, ...grant }, { harness }) =>
    (await load.settings()).saveGrant(await harness.agent(agentId), grant),

  'grants.remove': async ({ agentId, name }, { harness }) =>
    (await load.settings()).removeGrant(await harness.agent(agentId), name),

  'mcp.test': async ({ agentId, server }, { harness }) =>
    (await load.settings()).tryServer(await harness.agent(agentId), server),

  'mcp.save': async ({ agentId, server, isNew }, { harness }) =>
    (await load.settings()).saveServer(await harness.agent(agentId), server, isNew),

  'mcp.switch': async ({ agentId, name, enabled }, { harness }) =>
    (await load.settings()).switchServer(await harness.agent(agentId), name, enabled),

  'mcp.remove': async ({ agentId, name }, { harness }) =>
    (await load.settings()).removeServer(await harness.agent(agentId), name),

  'saved.list': async ({ agentId }, { harness }) =>
    (await load.settings()).savedByDeals(await harness.agent(agentId)),

  'saved.settle': async ({ agentId, id, verdict }, { harness }) =>
    (await load.settings()).settleSaved(await harness.agent(agentId), id, verdict),

  'mail.list': async ({ agentId }, { harness }) => (await harness.agent(agentId)).market.mail(),

  'mail.assign': async ({ agentId, thread, deal }, { harness }) =>
    (await harness.agent(agentId)).market.assignMail(thread, deal),

  'documents.list': async ({ agentId }, { harness }) =>
    (await load.tools()).listDocuments(await harness.agent(agentId)),

  async 'documents.choose'({ agentId }, { harness, client }) {
    const [agent, { addDocument }] = await Promise.all([harness.agent(agentId), load.tools()]);
    const paths = await client.files.pick({
      title: 'Add documents',
      what: 'files',
      types: DOCUMENT_FILES,
    });
    for (const path of paths) await addDocument(agent, path);
  },

  'documents.drop': async ({ agentId, name, bytes }, { harness }) =>
    (await load.tools()).addDocumentBytes(await harness.agent(agentId), safeFilename(name), bytes),

  'documents.remove': async ({ agentId, name }, { harness }) =>
    (await load.tools()).removeDocument(await harness.agent(agentId), name),
};
