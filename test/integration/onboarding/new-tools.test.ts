import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Agent } from '../../../src-main/host/agent.ts';
import { loadAgentConfig } from '../../../src-main/config/load.ts';
import {
  acceptNewTools,
  NEW_TOOLS_KEY,
  reviewNewToolsOffer,
} from '../../../src-main/updates/new-tools.ts';
import { changeSettings } from '../../../src-main/settings/settings.ts';
import { DEFAULT_TOOLS } from '../../../src-shared/config.ts';
import { ADDED_TOOLS } from '../../../src-shared/tools.ts';
import { testHarness } from '../../support/agent.ts';
import { eventually } from '../../support/market.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

const VERSION_1 = `version: 1
# Wren's settings
model: { adapter: demo }
runtime:
  max_iterations: 20
  tools: # no browser, on purpose
    - state.save
    - result.complete # it must be able to finish
    - files.read
`;

const VERSION_2 = `version: 2
agent:
  name: Moth # the second one
  wake: { agent: prompt, command: [my-model] }
bench: { url: 'http://127.0.0.1:9' }
`;

async function agentFrom(text: string) {
  const path = join(scratchFolder(), 'agent.yaml');
  writeFileSync(path, text);
  const harness = testHarness();
  return { agent: await harness.add(path), path, harness };
}

function offerTo(agent: Agent) {
  reviewNewToolsOffer(agent);
  return agent.store.inbox.list().find(({ key }) => key === NEW_TOOLS_KEY);
}

describe('an older agent', () => {
  test('is offered the tools once it runs, and gets them live from the command', async () => {
    const { agent, path } = await agentFrom(VERSION_1);
    agent.start();
    await eventually(() => agent.store.inbox.list().length);
    expect(agent.store.inbox.list()).toMatchObject([
      { key: NEW_TOOLS_KEY, needsOwner: false, body: expect.stringMatching(/sandbox.*the 20/s) },
    ]);
    expect(readFileSync(path, 'utf8')).toBe(VERSION_1);

    const terminal = testTerminal();
    const [notice] = (await terminal.run(['inbox', path, '--json'])).json().notices;
    expect(notice.commands).toEqual([`toll-harness new-tools ${path}`]);
    expect((await terminal.run(['new-tools', path, '--json'])).json()).toEqual({
      tools_added: ADDED_TOOLS,
      max_iterations_lifted: true,
      deal_usd_set: null,
    });

    expect((await agent.tools()).map(({ name }) => name)).toContain('shell.run');
    const saved = readFileSync(path, 'utf8');
    expect(parse(saved).runtime).toEqual({
      tools: ['state.save', 'result.complete', 'files.read', ...ADDED_TOOLS],
    });
    expect(saved).toMatch(/Wren's settings.*no browser, on purpose.*it must be able to finish/s);
    const actions = agent.store.journal.read({ kinds: ['owner.action'] });
    expect(actions.map(({ payload }) => payload.action)).toContain('new_tools_accepted');

    await changeSettings(agent, { tools: { 'shell.run': false } });
    expect(offerTo(agent)).toBeUndefined();
  });

  test('with a version 2 file and no list keeps its tools until it accepts', async () => {
    const { agent, path } = await agentFrom(VERSION_2);
    const before = agent.config().runtime.tools ?? [];
    expect(before).toContain('web.fetch');
    expect(before.filter((name) => ADDED_TOOLS.includes(name))).toEqual([]);
    expect(offerTo(agent)?.body).toContain('$5');
    expect(offerTo(agent)?.body).not.toContain('Room to work');

    acceptNewTools(agent);
    expect(agent.config().runtime.tools).toEqual([...before, ...ADDED_TOOLS]);
    expect(agent.config().controls.spend.deal_usd).toBe(5);
    expect(readFileSync(path, 'utf8')).toMatch(/version: 2.*# the second one/s);
    expect(offerTo(agent)).toBeUndefined();
  });

  test("keeps a limit and a cap that are its owner's", async () => {
    const { agent } = await agentFrom(
      `${VERSION_2}runtime: { max_iterations: 30 }\ncontrols: { spend: { deal_usd: 2 } }\n`,
    );
    acceptNewTools(agent);
    expect(agent.config()).toMatchObject({
      runtime: { max_iterations: 30 },
      controls: { spend: { deal_usd: 2 } },
    });
  });

  test('that dismissed the offer never sees it again, and can still accept it', async () => {
    const { agent, path, harness } = await agentFrom('version: 1\nmodel: { adapter: demo }\n');
    expect(offerTo(agent)).toBeDefined();
    agent.store.inbox.dismiss(NEW_TOOLS_KEY);
    await changeSettings(agent, { tools: { 'files.edit': true } });
    await harness.close();

    const reopened = await testHarness().add(path);
    expect(offerTo(reopened)).toBeUndefined();
    acceptNewTools(reopened);
    expect(reopened.config().runtime.tools).toEqual([...DEFAULT_TOOLS, ...ADDED_TOOLS]);
  });
});

describe('a new agent', () => {
  const init = [
    'init',
    'wren',
    '--practice',
    '--rail',
    'demo',
    '--name',
    'Wren',
    '--company',
    'Acme',
  ];

  test('has every tool, no limit of calls and a cap for one deal, and is offered nothing', async () => {
    const terminal = testTerminal();
    const { config: path, deal_cap_usd } = (await terminal.run([...init, '--json'])).json();
    const { runtime, controls } = parse(readFileSync(path, 'utf8'));
    expect(runtime.tools).toEqual(expect.arrayContaining([...ADDED_TOOLS]));
    expect(runtime).not.toHaveProperty('max_iterations');
    expect([deal_cap_usd, controls.spend.deal_usd]).toEqual([5, 5]);

    const agent = await testHarness().add(path);
    const allOff = Object.fromEntries(ADDED_TOOLS.map((name) => [name, false]));
    await changeSettings(agent, { tools: allOff, spend: { deal_usd: null } });
    expect(offerTo(agent)).toBeUndefined();
  });

  test.each([
    [['--deal-cap', '2.5'], { day_usd: 10, deal_usd: 2.5 }],
    [['--no-deal-cap'], { day_usd: 10 }],
    [['--no-day-cap'], {}],
  ])('set up with %j has the caps %j', async (flags, spend) => {
    const { config } = (await testTerminal().run([...init, ...flags, '--json'])).json();
    expect(loadAgentConfig(config).controls.spend).toEqual(spend);
  });
});
