// Two model servers: one stands for the vendor, and the other for a compatible server.
import { expect, onTestFinished, test } from 'vitest';
import { say } from '../../../src-main/rails/scripted.ts';
import { GREETING_CHECK } from '../../../src-main/rails/prompts/checks.ts';
import type { SetupAnswers } from '../../../src-shared/onboarding.ts';
import type { RailChoice } from '../../../src-shared/settings.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { connect, openApi } from '../../support/api.ts';
import { startStandInModel } from '../../support/stand-in-model.ts';

const VENDOR_KEY = 'dummy-openai-key';
const SERVER_KEY = 'dummy-server-key';
const OPENAI = { rail: 'openai', model: 'gpt-6' } as const;

async function scene() {
  const [vendor, server] = await Promise.all([1, 2].map(() => startStandInModel([say('Hello')])));
  onTestFinished(async () => void (await Promise.all([vendor.close(), server.close()])));
  const api = openApi({ env: { ...process.env, ...vendor.env } });
  const owner = connect(api);
  const { call } = owner;
  const keysAt = ({ requests }: typeof vendor) => [
    ...new Set(requests.splice(0).map(({ headers }) => headers.authorization)),
  ];
  return {
    ...owner,
    api,
    onServer: { ...OPENAI, modelUrl: `${server.url}/v1` },
    async make(answers: SetupAnswers, apiKey?: string) {
      const all = {
        name: 'Wren',
        company: 'Acme',
        bench: 'standalone',
        secrets: 'file',
        ...answers,
      } as const;
      await call('wizard.save', { draft: { page: 'where', answers: all } });
      await call('wizard.submit', { secrets: { apiKey } });
      await call('wizard.close', {});
      return api.harness.registry.list().at(-1)!.id;
    },
    /** The keys that each server was sent, by Test and then by a real call. They must be the same. */
    async sent(agentId: string, choice: RailChoice) {
      const look = () => ({ vendor: keysAt(vendor), server: keysAt(server) });
      look();
      await call('rail.test', { agentId, choice, jobId: 'j' });
      const tested = look();
      await call('rail.save', { agentId, choice });
      const rail = await (await api.harness.agent(agentId)).rail();
      await rail.invoke(GREETING_CHECK, new AbortController().signal);
      expect(look()).toEqual(tested);
      return tested;
    },
  };
}

const atServer = (key: string) => ({ vendor: [], server: [`Bearer ${key}`] });
const atVendor = (key: string) => ({ vendor: [`Bearer ${key}`], server: [] });

test("a server with no key of its own never gets the vendor's", async () => {
  const { make, sent, onServer } = await scene();
  expect(await sent(await make(onServer), onServer)).toEqual(atServer('none'));
  const onVendor = await make(OPENAI, 'dummy-pasted-key');
  expect(await sent(onVendor, onServer)).toEqual(atServer('none'));
  expect(await sent(onVendor, OPENAI)).toEqual(atVendor('dummy-pasted-key'));
});

test("a server's key stays through a change of path, and never goes to the vendor", async () => {
  const { make, sent, onServer } = await scene();
  const agentId = await make(onServer, SERVER_KEY);
  const withSlash = { ...onServer, modelUrl: `${onServer.modelUrl}/` };
  expect(await sent(agentId, withSlash)).toEqual(atServer(SERVER_KEY));
  expect(await sent(agentId, OPENAI)).toEqual(atVendor(VENDOR_KEY));
  expect(await sent(agentId, onServer)).toEqual(atServer(SERVER_KEY));
});

test('the same holds for agents as setup 0.1.0 wrote them', async () => {
  const { api, sent, onServer } = await scene();
  const write = (id: string, more: object) =>
    writeAgentFile({
      agent: { id, name: 'Wren', company: 'Acme', harness: 'Toll Harness Desktop 0.1.0' },
      model: { adapter: 'openai', model_id: 'gpt-6', base_url: onServer.modelUrl, ...more },
      secrets: { provider: 'file' },
    });
  const keyless = await api.harness.add(write('keyless', {}));
  expect(await sent(keyless.id, onServer)).toEqual(atServer('none'));

  const keyed = await api.harness.add(write('keyed', { api_key_secret: 'openai_api_key' }));
  await keyed.secrets.set('openai_api_key', SERVER_KEY);
  expect(await sent(keyed.id, onServer)).toEqual(atServer(SERVER_KEY));
  expect(await sent(keyed.id, OPENAI)).toEqual(atVendor(VENDOR_KEY));
  expect(await sent(keyed.id, onServer)).toEqual(atServer(SERVER_KEY));
});

test('a file written by hand still gives its server the key in the variable', async () => {
  const { api, sent, onServer } = await scene();
  const model = { adapter: 'openai', model_id: 'gpt-6', base_url: onServer.modelUrl };
  const { id } = await api.harness.add(writeAgentFile({ model }));
  expect(await sent(id, onServer)).toEqual(atServer(VENDOR_KEY));
});

test("an MCP server's header does not follow it to another origin", async () => {
  const { call, make } = await scene();
  const agentId = await make(OPENAI);
  const save = (target: string, value: string, isNew = false) => {
    const values = [{ name: 'Authorization', value }];
    const server = { name: 'crm', transport: 'url', target, values, trustReadOnly: false } as const;
    return call('mcp.save', { agentId, server: { ...server, values }, isNew });
  };
  await save('http://127.0.0.1:1/mcp', 'dummy-header', true);
  await save('http://127.0.0.1:1/v2', '');
  await expect(save('http://127.0.0.1:2/v2', '')).rejects.toThrow('Give Authorization a value');
});

test('a new grant does not replace a secret of the same name', async () => {
  const { api, call, make } = await scene();
  const agentId = await make(OPENAI);
  const grant = { agentId, name: 'WEATHER', hosts: 'api.example.com', isNew: true };
  await call('grants.save', { ...grant, value: 'dummy-first' });
  await expect(call('grants.save', { ...grant, value: 'dummy-second' })).rejects.toThrow('already');
  expect(await (await api.harness.agent(agentId)).secrets.get('WEATHER')).toBe('dummy-first');
});
