import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findBrowser } from '../../../src-main/capabilities/index.ts';
import type { Agent } from '../../../src-main/host/agent.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { BRAVE_KEY_SECRET, NEW_AGENT_TOOLS } from '../../../src-shared/tools.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { localSite, networkOf, serve } from '../../support/local-site.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { everythingServer } from '../../support/mcp-servers.ts';
import { startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { requireSystemPart } from '../../support/system-part.ts';

const STORED = {
  [BENCH_TOKEN_SECRET]: 'planted-bench-token-01',
  anthropic_api_key: 'planted-anthropic-key-02',
  openai_api_key: 'planted-openai-key-03',
  [BRAVE_KEY_SECRET]: 'planted-brave-key-04',
  shop: 'planted granted/key&05',
  for_server: 'planted-mcp-key-06',
  unused: 'planted-unused-07',
};

const INHERITED = {
  ANTHROPIC_API_KEY: 'planted-inherited-anthropic-08',
  OPENAI_API_KEY: 'planted-inherited-openai-09',
  AWS_SECRET_ACCESS_KEY: 'planted-inherited-aws-10',
  BOOK_OF_HOUSES_AGENT_TOKEN: 'planted-inherited-bench-11',
};

/** The model, as a real child process that writes down all that it is given. */
const brain = (notes: string, calls: [string, object][]) => `
  import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
  const notes = ${JSON.stringify(notes)};
  const turn = readdirSync(notes).filter((name) => name.startsWith('model-')).length;
  writeFileSync(notes + '/model-' + turn, JSON.stringify([process.env, process.argv]) + readFileSync(0));
  const [name, args] = ${JSON.stringify(calls)}[turn];
  console.log(JSON.stringify({ text: '', tool_calls: [{ name, arguments: args }] }));`;

function filesUnder(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Call it before the journal closes, while its write-ahead log still holds every page written. */
function search({ dataDirectory }: Agent, folders: string[], alsoPlanted: string) {
  const own = [join(dataDirectory, 'secrets'), join(dataDirectory, 'browser')];
  const files = folders
    .flatMap(filesUnder)
    .filter((file) => own.every((place) => relative(place, file).startsWith('..')));
  const planted = [...Object.values(STORED), ...Object.values(INHERITED), alsoPlanted];
  const found = files.flatMap((file) => {
    const bytes = readFileSync(file);
    const holds = (secret: string) =>
      [secret, encodeURIComponent(secret), btoa(secret)].some((form) => bytes.includes(form));
    return planted.filter(holds).map((secret) => [file, secret]);
  });
  return { files, found };
}

test('no planted secret reaches the journal, a log, an artifact, a prompt or a child', async (context) => {
  const chromium = process.platform !== 'win32' && (await findBrowser(process.env));
  requireSystemPart(context, chromium, 'no POSIX shell with Chrome or Chromium');
  const [folder, notes] = [scratchFolder(), scratchFolder()];
  const recorded = (name: string, program: string) => {
    const script = join(folder, `${name}.sh`);
    writeFileSync(
      script,
      `#!/bin/sh\n(env; echo "$@") > '${notes}/${name}'\nexec '${program}' "$@"\n`,
      {
        mode: 0o755,
      },
    );
    return script;
  };

  const everything = Object.values({ ...STORED, ...INHERITED }).join('\n');
  const site = await localSite('site.test', {
    '/leak': serve('text/plain', everything),
    '/long-leak': serve('text/plain', `${'x'.repeat(39_990)}${everything}`),
    '/echo': (response, request) => response.end(JSON.stringify(request)),
    '/form': '<form method="post" action="/echo"><input name="p" type="password"></form>',
  });
  const send = (name: string) => ({
    method: 'POST',
    url: `${site.url}/echo?key={{secret:${name}}}`,
    headers: { 'x-key': `{{secret:${name}}}` },
    body: `{{secret:${name}}}`,
  });
  const calls: [string, object][] = [
    ['secret.generate', { secret_name: 'AGENT_LOGIN' }],
    ['http.request', send('AGENT_LOGIN')],
    ['http.request', send('shop')],
    ['http.request', send(BENCH_TOKEN_SECRET)],
    ['http.request', { method: 'GET', url: `${site.url}/long-leak` }],
    ['web.fetch', { url: `${site.url}/leak` }],
    ['browser.open', { url: `${site.url}/form` }],
    ['browser.observe', {}],
    ['browser.type_secret', { ref: 'e1', secret_name: 'AGENT_LOGIN', submit: true }],
    ['browser.observe', {}],
    ['mcp.all.get-env', {}],
    ['result.complete', { summary: 'Done' }],
  ];
  writeFileSync(join(folder, 'brain.mjs'), brain(notes, calls));
  const server = {
    command: recorded('server', everythingServer.command),
    args: everythingServer.args,
    env: { ITS_KEY: '{{secret:for_server}}' },
  };
  const settings = {
    model: { adapter: 'external', command: [process.execPath, 'brain.mjs'] },
    runtime: { tools: NEW_AGENT_TOOLS },
    providers: {
      web: 'basic',
      browser: 'playwright',
      browser_path: recorded('browser', String(chromium)),
    },
    secrets: { grants: { shop: [site.url] } },
    mcp: { servers: { all: server } },
  };
  const { agent, harness, home } = await testAgent({
    configPath: writeAgentFile(settings, folder),
    env: { ...process.env, ...INHERITED },
    network: networkOf(site),
  });
  for (const [name, value] of Object.entries(STORED)) await agent.secrets.set(name, value);

  const result = await agent.goals.run(`Use every tool. My key is ${STORED.shop}.`);
  expect(result.status).toBe('completed');
  const results = agent.store.journal.read({ kinds: ['tool.result'] });
  expect(results.flatMap(({ payload }, index) => (payload.is_error ? index : []))).toEqual([3]);
  const generated = String(await agent.secrets.get('AGENT_LOGIN'));
  expect(site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body)).toEqual([
    generated,
    STORED.shop,
    `p=${generated}`,
  ]);
  await agent.stop();

  const { files, found } = search(agent, [folder, home, notes], generated);
  await harness.close();

  expect(readdirSync(notes)).toEqual(expect.arrayContaining(['browser', 'server', 'model-11']));
  expect(files).toContain(join(agent.dataDirectory, 'journal.sqlite3'));
  // A server gets the one secret that the owner gave it, which also shows that the search works.
  expect(found).toEqual([[join(notes, 'server'), STORED.for_server]]);
}, 180_000);

test('nor does one that a want, the bench or a failing model quotes during a deal', async () => {
  const bench = await startTestBench();
  let quoted = '';
  const faults: Failure['kind'][] = ['outage', 'attempt'];
  const rail = steeredBrain((_prompt, _signal, { expects }) => {
    const kind = expects === 'tool-call' ? faults.shift() : undefined;
    return kind && new Failure(kind, 'planted', `It said: ${quoted}`, { retryAt: Date.now() });
  });
  const { agent, home, identity, watch, events } = await marketAgent(bench, {
    rail,
    env: { ...process.env, ...INHERITED },
  });
  const { [BENCH_TOKEN_SECRET]: replaced, ...stored } = STORED;
  for (const [name, value] of Object.entries(stored)) await agent.secrets.set(name, value);
  quoted = Object.values({ ...stored, ...INHERITED, token: identity.token }).join(' ');
  const body = { error: 'planted', message: `You sent ${quoted}` };
  bench.faults.add({
    kind: 'reply',
    method: 'POST',
    path: '/proposals',
    status: 503,
    body,
    times: 1,
  });
  await bench.postWant({ text: `Find me a tuner. ${quoted}`, script: {} });

  const stop = watch({ scanIntervalSeconds: 0.05 });
  await eventually(() => events('deal.receipt').length);
  await stop();

  const { files, found } = search(agent, [agent.directory, home], identity.token);
  expect(faults).toEqual([]);
  expect(files).toContain(join(agent.dataDirectory, 'market.log'));
  expect(found).toEqual([]);
  const prompts = JSON.stringify(rail.requests);
  expect(prompts).toContain('[secret:unused]');
  expect(prompts).not.toMatch(/planted[- ]/);
  expect(prompts).not.toContain(identity.token);
});
