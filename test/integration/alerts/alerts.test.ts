import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addChannel, removeChannel } from '../../../src-main/alerts/channels.ts';
import { setHeartbeat } from '../../../src-main/alerts/heartbeat.ts';
import { alertSettings, changeAlerts } from '../../../src-main/alerts/index.ts';
import { AlertSender } from '../../../src-main/alerts/sender.ts';
import { setDashboardUrl } from '../../../src-main/core/dashboard-url.ts';
import type { Agent } from '../../../src-main/host/agent.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { AlertService } from '../../../src-shared/alerts.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { testAgent } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { NTFY, startNtfy } from '../../support/servers.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { testTerminal } from '../../support/terminal.ts';

const MINUTE = 60_000;
const DASHBOARD = 'https://agents.test';
const PATH = '/botdummy-secret-token/sendMessage?chat_id=7';
const HOSTILE = '@everyone <!channel> `x` **b** <a href="//e.test">&';

async function receiver() {
  const state = {
    status: 200,
    headers: {},
    tries: 0,
    got: [] as { url: string; body: string; login?: string }[],
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    state.tries += 1;
    if (state.status === 200)
      state.got.push({ url: request.url!, body, login: request.headers.authorization });
    response.writeHead(state.status, state.headers).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, {
    host,
    address: `http://${host}${PATH}`,
    last: () => JSON.parse(state.got.at(-1)!.body),
  });
}

const ask = ({ store }: Agent, key: string, title = 'About the piano for Ada') =>
  store.inbox.raise({ key, kind: 'question', title, body: 'Ada wrote.', needsOwner: true });

function senderFor(clock: ReturnType<typeof scriptedClock>, ...agents: Agent[]) {
  const sender = new AlertSender(agents[0]!.machine);
  for (const agent of agents) sender.agents.add(agent);
  /** Lets time pass, and then looks as often as it takes to send what is due. */
  return async (ms = 0) => {
    await clock.jump(ms);
    await sender.look();
    await clock.jump(3000);
    await sender.look();
  };
}

async function scene(service: AlertService = 'webhook') {
  const [hook, clock] = [await receiver(), scriptedClock()];
  const opened = await testAgent({ clock });
  const { machine } = opened.harness;
  setDashboardUrl(machine, DASHBOARD);
  await addChannel(machine, service, hook.address);
  const after = senderFor(clock, opened.agent);
  await after();
  hook.got.length = 0;
  return { ...opened, hook, clock, machine, after };
}

test("an alert links to its place, and holds no customer's words unless the owner asks", async () => {
  const { agent, hook, machine, after } = await scene();
  ask(agent, 'one');
  await after();
  const link = `${DASHBOARD}/#/agent?agentId=${agent.id}&tab=inbox`;
  expect(hook.last()).toMatchObject({
    link,
    alerts: [{ kind: 'needs-you', text: 'It has a question.' }],
  });
  expect(hook.got[0]!.body).not.toContain('Ada');

  changeAlerts(machine, { withWords: true });
  ask(agent, 'two');
  await after(MINUTE);
  await after(MINUTE);
  expect(hook.got).toHaveLength(2);
  expect(hook.last().message).toBe('It has a question. “About the piano for Ada”');
});

test.each([
  [
    'telegram',
    {
      chat_id: '7',
      text: expect.stringContaining(
        '<code>@everyone &lt;!channel&gt; `x` **b** &lt;a href="//e.test"&gt;&amp;</code>',
      ),
    },
  ],
  [
    'slack',
    {
      text: expect.not.stringContaining('@everyone'),
      blocks: [
        { text: { type: 'plain_text', text: expect.stringContaining('&lt;!channel&gt;') } },
        { text: { text: expect.stringMatching(/^<https:\/\/agents.test\S+\|Open/) } },
      ],
    },
  ],
  [
    'discord',
    {
      allowed_mentions: { parse: [] },
      content: expect.stringContaining(`\`${HOSTILE.replaceAll('`', "'")}\``),
    },
  ],
] as const)("a stranger's text stays text on %s", async (service, body) => {
  const { agent, hook, machine, after } = await scene(service);
  changeAlerts(machine, { withWords: true });
  ask(agent, 'one', HOSTILE);
  await after();
  expect(hook.last()).toMatchObject(body);
});

test('a storm over two agents is one message that fits, without what was settled meanwhile', async () => {
  const { agent, harness, home, hook, clock, machine } = await scene('discord');
  const other = await harness.add((await testAgent({ home })).configPath);
  changeAlerts(machine, { withWords: true });
  for (let count = 0; count < 100; count++)
    for (const each of [agent, other]) ask(each, `q${count}`, `${count} ${'word '.repeat(99)}`);
  agent.store.inbox.clear('q0');
  const after = senderFor(clock, agent, other);
  await after();
  ask(agent, 'late');
  await after(30_000);
  expect(hook.got).toHaveLength(1);
  expect(hook.last().content).toMatch(/^199 alerts\n[^]+ more\.\n.+#\/agents$/);
  expect(hook.last().content.length).toBeLessThan(2000);
  await after(30_000);
  expect(hook.got).toHaveLength(2);
});

test('an alert outlasts an outage and a restart, and arrives once', async () => {
  const { agent, harness, configPath, home, hook, clock, machine, after } = await scene();
  Object.assign(hook, { status: 429, headers: { 'retry-after': '600' }, tries: 0 });
  ask(agent, 'one');
  await after();
  await after(5 * MINUTE);
  expect(hook.tries).toBe(1);
  expect(alertSettings(machine).channels).toMatchObject([
    { problem: `${hook.host} answered 429.` },
  ]);
  expect(agent.store.inbox.list().map(({ title }) => title)).toContain(
    'Alerts are not getting through',
  );
  await harness.close();

  hook.status = 200;
  const again = await testAgent({ configPath, home, clock });
  const later = senderFor(clock, again.agent);
  await later();
  await later(MINUTE);
  expect(hook.got).toHaveLength(1);
  expect(again.agent.store.inbox.list().map(({ key }) => key)).toEqual(['one']);
});

test('a fault that stops the agent is alerted, though it stops the sender too', async () => {
  const { agent, hook } = await scene();
  agent.goals.watch = () => Promise.reject(new Error('Broken.'));
  agent.start();
  await eventually(() => hook.got.length);
  expect(hook.last().alerts).toMatchObject([{ kind: 'needs-you' }]);
});

test('the daily summary comes once each morning', async () => {
  const { hook, machine, after } = await scene();
  changeAlerts(machine, { dailySummary: true });
  await after(19 * 60 * MINUTE);
  expect(hook.got).toEqual([]);
  await after(60 * MINUTE);
  await after(60 * MINUTE);
  expect(hook.got).toHaveLength(1);
  expect(hook.last().message).toMatch(/^Yesterday: 0 delivered, 0 failed, .* Now: 0 deals open/);
});

test('the commands keep only an address that works, and never show it', async () => {
  const hook = await receiver();
  const { run } = testTerminal();
  const add = (stdin: string) => run(['alerts', 'add', 'telegram'], { stdin });
  const said = [await add('my topic'), await add(`http://${hook.host}/botdummy-secret-token`)];
  hook.status = 404;
  said.push(await add(hook.address));
  expect(said.map(({ stderr }) => stderr).join()).toMatch(
    /no web address[^]*is missing[^]*answered 404/,
  );

  hook.status = 200;
  said.push(await add(`${hook.address.replace('//', '//me:dummy-p%40ss@')}\r\n`));
  expect(hook.got).toMatchObject([{ url: PATH, login: `Basic ${btoa('me:dummy-p@ss')}` }]);
  hook.status = 500;
  said.push(await run(['alerts', 'test']), await run(['alerts', 'set', '--words', 'on', '--json']));
  expect(said.map(({ code }) => code)).toEqual([2, 2, 2, 0, 1, 0]);
  expect(said.at(-1)!.json()).toMatchObject({ words: true, channels: [{ host: hook.host }] });
  expect(JSON.stringify(said)).not.toContain('dummy-');
});

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  function hurriedClock() {
    const clock = { ...systemClock, skew: 0, now: () => Date.now() + clock.skew };
    return clock;
  }

  test('a real ntfy server gets the alert for a stuck deal', async (context) => {
    requireSystemPart(context, NTFY, 'no ntfy');
    const [ntfy, bench] = [await startNtfy(), await startTestBench()];
    onTestFinished(ntfy.close);
    const rail = steeredBrain(() => new Failure('needs-owner', 'signed_out', 'Sign in again.'));
    const wren = await marketAgent(bench, { line, rail });
    const { machine } = wren.harness;
    setDashboardUrl(machine, DASHBOARD);
    await addChannel(machine, 'ntfy', ntfy.topic);
    await signedDeal(bench, wren.identity, undefined, { text: 'Tune the piano for Ada' });
    wren.watch();

    const stuck = async () =>
      (await ntfy.messages()).find((each) => /deadline at risk/.test(each.title + each.message));
    // It limits how often one visitor may ask.
    await expect.poll(stuck, { interval: 1000, timeout: 30_000 }).toBeDefined();
    const alert = await stuck();
    expect(alert).toMatchObject({
      priority: 4,
      click: expect.stringContaining(`${DASHBOARD}/#/agent`),
    });
    expect(JSON.stringify(alert)).not.toContain('Ada');
    expect(JSON.stringify(wren.agent.store.journal.read({}))).not.toContain('dummy-secret-topic');
  });

  test('the owner hears of a deal that is won and delivered, and of one that fails', async () => {
    const [hook, bench, clock] = [await receiver(), await startTestBench(), scriptedClock()];
    const wren = await marketAgent(bench, { line, config: { runtime: { tools: FULL_TOOLS } } });
    const { id } = await addChannel(wren.harness.machine, 'webhook', hook.address);
    const onlooker = await testAgent({ configPath: wren.configPath, home: wren.home, clock });
    const after = senderFor(clock, onlooker.agent);
    await after();
    await bench.postWant({ script: {} });
    const stop = wren.watch();
    await eventually(() => wren.events('deal.ended').length);
    await stop();
    wren.agent.store.inbox.raise({
      key: 'failed:w:1',
      kind: 'deadline',
      title: 'x',
      body: 'x',
      needsOwner: true,
    });
    await after();
    const kinds = hook.got.flatMap(({ body }) => JSON.parse(body).alerts.map(({ kind }) => kind));
    expect(kinds).toEqual(expect.arrayContaining(['selected', 'delivered', 'failed']));
    await removeChannel(wren.harness.machine, id);
  });

  test('a lone cycle, as from cron, sends what is owed and one beat', async () => {
    const [hook, monitor, bench] = [await receiver(), await receiver(), await startTestBench()];
    const wren = await marketAgent(bench, { line });
    await addChannel(wren.harness.machine, 'webhook', hook.address);
    await setHeartbeat(wren.agent, monitor.address);
    ask(wren.agent, 'one');
    const env = { TOLL_HARNESS_HOME: wren.home };
    const args = ['market', 'watch', wren.configPath, '--once', '--wait', '0', '--no-bid'];
    expect((await testTerminal().run(args, { env })).code).toBe(0);
    expect(hook.last().message).toContain('It has a question.');
    expect(monitor.got).toHaveLength(1);
  });

  test('the heartbeat falls silent while the bench is down or the agent is paused', async () => {
    const [monitor, bench, clock] = [await receiver(), await startTestBench(), hurriedClock()];
    const wren = await marketAgent(bench, { line, clock });
    await setHeartbeat(wren.agent, monitor.address);
    wren.watch();
    await eventually(() => monitor.got.length);
    async function beatsInNextMinute() {
      // A poll that was answered just before is seen within a second.
      await delay(1200);
      const before = monitor.got.length;
      clock.skew += MINUTE;
      await delay(1200);
      return monitor.got.length - before;
    }
    wren.agent.pause();
    expect(await beatsInNextMinute()).toBe(0);
    wren.agent.resume();
    await eventually(() => monitor.got.length === 2);
    await bench.close();
    expect(await beatsInNextMinute()).toBe(0);
    expect(JSON.stringify(wren.agent.store.journal.read({}))).not.toContain('dummy-secret-token');
  });
});
