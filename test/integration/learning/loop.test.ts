import { mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  learningJournal,
  learningOverview,
  scoreHistory,
  switchLearning,
  switchRule,
  validateRules,
} from '../../../src-main/learning/learning.ts';
import { RULES_LINE } from '../../../src-main/learning/prompts/task.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { readWake } from '../../../src-main/rails/demo/wake.ts';
import {
  callTool,
  complete,
  type ScriptedReply,
  type ScriptFunction,
  scriptedRail,
  together,
} from '../../../src-main/rails/scripted.ts';
import { JOURNAL_FILE } from '../../../src-main/store/agent-store.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';
import { forgetfulModel, LEARNING_ON, repairTurn } from '../../support/learning.ts';
import { gate } from '../../support/market-brain.ts';
import { eventually } from '../../support/market.ts';
import { testTerminal } from '../../support/terminal.ts';

const TOOLS = [
  'harness_rules_list',
  'harness_rules_read',
  'harness_rules_search',
  'harness_rule_status',
];
const HELPFUL = {
  rule: 'Split a big goal into small parts first.',
  rationale: 'Doing all of it at once failed.',
};
const FAIL = callTool('result.fail', { reason: 'It was too much at once.' });

/** An agent whose goals go to `task` while one is set, and whose repairs go to `repair`. */
async function learner(proposes: JsonObject = HELPFUL, config: object = {}) {
  const clock = scriptedClock();
  const mind: Parameters<typeof forgetfulModel>[0] & {
    task?: ScriptFunction;
    repair?: ScriptFunction;
  } = { proposes };
  const usual = forgetfulModel(mind);
  const rail = scriptedRail((request, call) => {
    const own = readWake(request).input.task === 'learn' ? mind.repair : mind.task;
    return own ? own(request, call) : usual.invoke(request, call.signal);
  });
  const opened = await testAgent({ rail, clock, config: { ...LEARNING_ON, ...config } });
  const { agent } = opened;
  return {
    ...opened,
    mind,
    rail,
    clock,
    rules: () => learningOverview(agent).rules,
    repairs: () => agent.store.runs.list({ purpose: 'repair' }),
    results: (run: string) =>
      agent.store.journal
        .read({ run, kinds: ['tool.result'] })
        .map(({ payload }) => payload.output),
    /** A second agent's file, with this one's database as a kill would leave it now. */
    dataCopy() {
      const configPath = writeAgentFile(LEARNING_ON);
      const copy = join(dirname(configPath), relative(agent.directory, agent.dataDirectory));
      mkdirSync(copy, { recursive: true });
      agent.store.database.run('VACUUM INTO ?', join(copy, JOURNAL_FILE));
      return configPath;
    },
    async work(goal: string, times = 1) {
      for (let done = 0; done < times; done++) {
        await agent.goals.run(goal);
        await agent.learn();
        await clock.jump(5 * 60_000);
      }
    },
  };
}

const inTurn =
  (...replies: ScriptedReply[]): ScriptFunction =>
  (request) =>
    replies[(request.messages.length - 1) / 2]!;

describe('validation', () => {
  test('a useless rule is retired, and the same words are not taken again', async () => {
    const { work, rules, repairs } = await learner({
      rule: 'Always keep a cheerful tone.',
      rationale: 'It may help.',
    });
    await work('A hard one', 8);
    expect(rules()).toMatchObject([
      { status: 'retired', verdict: { readers: { runs: 5, failed: 5 } } },
    ]);
    expect(repairs()).toHaveLength(3);
  });

  test('a harmful rule is retired without waiting out its trial', async () => {
    const { work, rules } = await learner({
      rule: 'When in doubt, give up early.',
      rationale: 'It saves effort.',
    });
    await work('An easy one', 7);
    await work('A hard one');
    expect(rules()[0]?.trial?.needed).toBe(16);
    await work('An easy one', 5);
    expect(rules()).toMatchObject([
      { status: 'retired', verdict: { reason: expect.stringContaining('It did harm') } },
    ]);
  });

  test('an unread rule stays provisional, however well the work goes', async () => {
    const { work, rules, mind } = await learner();
    await work('A hard one');
    mind.looksUp = false;
    await work('An easy one', 12);
    expect(rules()).toMatchObject([{ status: 'candidate', times_read: 0, trial: { runs: 0 } }]);
  });

  test('an active rule is re-tested, and retired once it stops helping', async () => {
    const { work, rules, mind, agent } = await learner();
    await work('A hard one', 16);
    expect(learningJournal(agent, 1)).toMatchObject([{ type: 'rule_retest' }]);
    mind.task = inTurn(callTool('harness_rules_search', { query: 'parts' }), FAIL);
    await work('A hard one', 10);
    expect(rules()).toMatchObject([{ status: 'retired' }]);
  });

  test('live rules are capped, and a full shelf costs no repair', async () => {
    const { work, rules, mind, repairs } = await learner();
    for (let index = 0; index < 21; index++) {
      mind.proposes = {
        rule: `Mind point ${index} closely.`,
        rationale: 'It was missed.',
        scope: `topic-${index}`,
      };
      mind.task = () => callTool('result.fail', { reason: `Reason ${index}` });
      await work('A goal');
    }
    expect([rules().length, repairs().length]).toEqual([20, 20]);
  });
});

describe('the task agent', () => {
  test('with learning off, no tool is offered and no call is made', async () => {
    const { agent, work, rail } = await learner(HELPFUL, { learning: { enabled: false } });
    await work('A hard one');
    expect(rail.requests).toHaveLength(1);
    expect(JSON.stringify(rail.requests)).not.toContain('harness_');
    await expect(agent.ruleTools()).rejects.toThrow('Learning is off');
  });

  test('switching learning off takes the rules from tools that are already in hand', async () => {
    const { agent, work } = await learner();
    await work('A hard one');
    const { call } = await agent.ruleTools();
    switchLearning(agent, false);
    expect(call('harness_rules_read')).toMatchObject({ ok: true, content: '' });
  });

  test.each(['ask', 'deny'])(
    'a tool preset of %s holds up neither it nor a repair',
    async (policy) => {
      const { agent, work, rules } = await learner(HELPFUL, {
        runtime: { autonomy: 'supported' },
        controls: { tools: { 'read-only': policy, 'own-files': policy } },
      });
      await work('A hard one', 2);
      expect(agent.approvals()).toEqual([]);
      expect(rules()).toMatchObject([{ trial: { runs: 1, failed: 0 } }]);
    },
  );

  test('it is offered exactly four tools and one fixed line, and every answer has ok', async () => {
    const { agent, mind, rail, results } = await learner();
    const garbled = { toolCalls: [{ name: 'harness_rules_search', malformed: 'not JSON' }] };
    const calls = [
      callTool('harness_rule_add', HELPFUL),
      callTool('harness_rules_read', { scope: '../agent' }),
      garbled,
    ];
    mind.task = inTurn(
      together(...calls, callTool('harness_rules_read', { scope: 'unused' })),
      complete('Done.'),
    );
    const { run_id, status } = await agent.goals.run('A goal');

    expect(status).toBe('completed');
    expect(
      rail.requests[0]?.tools.map(({ name }) => name).filter((name) => name.startsWith('harness_')),
    ).toEqual(TOOLS);
    expect(rail.requests[0]?.system).toContain(RULES_LINE);
    expect(results(run_id).slice(0, 4)).toEqual([
      { ok: false, error: "unsupported capability 'harness_rule_add'" },
      { ok: false, error: expect.stringContaining('never a path') },
      { ok: false, error: expect.stringContaining('query is required') },
      { ok: true, scope: 'unused', path: 'rules/unused.md', content: '' },
    ]);
  });

  test('a candidate is labelled provisional, and one that is switched off is nowhere', async () => {
    const { agent, work, rules } = await learner();
    await work('A hard one');
    const { call } = await agent.ruleTools();
    const { id } = rules()[0]!;
    expect(call('harness_rules_list')).toMatchObject({
      scopes: [{ scope: 'global', active: 0, provisional: 1 }],
    });
    expect(JSON.stringify(call('harness_rules_list'))).not.toContain(HELPFUL.rule);
    expect(call('harness_rules_read')).toMatchObject({
      content: expect.stringMatching(/Provisional[^]*small parts/),
    });
    expect(call('harness_rules_search', { query: 'parts piano', limit: -4 })).toMatchObject({
      rules: [{ id, provisional: true, score: 0.5 }],
    });
    expect(call('harness_rules_search', { query: 'piano' })).toEqual({ ok: true, rules: [] });
    expect(call('harness_rule_status', { rule_id: id })).toMatchObject({
      lifecycle: { baseline_rate: 1, sessions_needed: 5 },
    });

    switchRule(agent, id, false);
    expect(call('harness_rules_read')).toMatchObject({ content: '' });
    expect(call('harness_rule_status', { rule_id: id }).ok).toBe(false);
  });

  test('no sequence of its calls changes anything', async () => {
    const { agent, work, rules, mind, results } = await learner();
    await work('A hard one');
    const { database } = agent.store;
    const toolset = await agent.ruleTools();
    const repairNames = [
      'harness_rule_add',
      'harness_notice_ack',
      'harness_notice_resolve',
      'harness_trace_inspect',
    ];
    const name = fc.oneof(
      fc.constantFrom(...TOOLS, ...repairNames),
      fc.string().map((text) => `harness_${text}`),
    );
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(rules()[0]!.id, 'global', HELPFUL.rule, '../x'),
    );
    const args = fc.dictionary(
      fc.constantFrom('scope', 'query', 'limit', 'rule_id', 'rule', 'rationale'),
      value,
    );

    const changes = () => database.get('SELECT total_changes() AS count');
    const untouched = changes();
    await fc.assert(
      fc.property(fc.array(fc.tuple(name, fc.oneof(args, fc.anything()))), (calls) => {
        for (const call of calls) expect(toolset.call(...call).ok).toBeTypeOf('boolean');
        expect(changes()).toEqual(untouched);
      }),
    );

    const kept = () =>
      ['rules', 'notices', 'tasks', 'reads', 'cases', 'entries'].map((table) =>
        database.all(`SELECT * FROM learning_${table}`),
      );
    const before = kept();
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(name, args), { minLength: 1 }), async (calls) => {
        mind.task = inTurn(together(...calls.map((call) => callTool(...call))), complete('Done.'));
        const { run_id } = await agent.goals.run('A goal');
        expect(
          results(run_id)
            .slice(0, -1)
            .map(({ ok }) => typeof ok),
        ).toEqual(calls.map(() => 'boolean'));
        expect(kept()).toEqual(before);
      }),
      { numRuns: 25 },
    );
  });

  test('its work is untouched by a fault in learning', async () => {
    const { agent, results } = await learner();
    agent.store.database.run('DROP TABLE learning_rules');
    const { status, run_id } = await agent.goals.run('An easy one');
    await agent.learn();
    expect([status, results(run_id)[0]?.ok]).toEqual(['completed', false]);
    expect(learningJournal(agent, 1)).toMatchObject([{ type: 'health' }]);
  });
});

describe('signals', () => {
  test('calls that keep failing raise a notice though the goal completes, and one slip does not', async () => {
    const { agent, mind } = await learner();
    for (const slips of [1, 6]) {
      mind.task = inTurn(
        together(...Array.from({ length: slips }, () => callTool('state.save', {}))),
        complete('Done.'),
      );
      await agent.goals.run('A goal');
    }
    await validateRules(agent);
    expect(learningJournal(agent, 9)).toMatchObject([
      {
        detail: {
          signatures: [
            'stall:task_completion',
            'breach:tool_correctness',
            'breach:argument_correctness',
          ],
        },
      },
    ]);
  });

  test('after five notices in ten minutes the owner is told once, and the rest are dropped', async () => {
    const { agent, clock } = await learner();
    for (let goals = 0; goals < 8; goals++) await agent.goals.run('A hard one');
    await validateRules(agent);
    expect(learningOverview(agent).pending_notices).toBe(5);
    expect(learningJournal(agent, 20).map(({ detail }) => detail?.severity)).toEqual([
      ...Array(5).fill('breach'),
      'needs_human',
    ]);
    expect(agent.store.inbox.list()).toMatchObject([{ kind: 'learning' }]);
    await clock.jump(600_000);
    await validateRules(agent);
    expect(agent.store.inbox.list()).toEqual([]);
  });
});

describe('a repair', () => {
  test('has only its own tools, reaches only its own evidence, and adds one rule at most', async () => {
    const { agent, work, mind, rail, rules, repairs, results } = await learner();
    const other = await agent.goals.run('An easy one');
    mind.repair = inTurn(
      together(
        callTool('harness_trace_inspect', { trace_id: other.run_id }),
        callTool('harness_notice_read', { notice_id: 'n-other' }),
        callTool('harness_rule_add', { ...HELPFUL, scope: '../up' }),
        callTool('harness_rule_add', { ...HELPFUL, metric: 'charm' }),
        callTool('harness_rule_promote'),
        callTool('harness_rule_add', HELPFUL),
        callTool('harness_rule_add', { rule: 'Check the dates twice.', rationale: 'They slip.' }),
      ),
      ...Array(9).fill(callTool('harness_rules_list')),
    );
    await work('A hard one');

    expect(rail.requests.at(-1)?.tools.map(({ name }) => name.slice(0, 8))).toEqual(
      Array(9).fill('harness_'),
    );
    expect(
      results(repairs()[0]!.id)
        .slice(0, 7)
        .map(({ ok }) => ok),
    ).toEqual([false, false, false, false, false, true, false]);
    expect(repairs()).toMatchObject([{ iterations: 6 }]);
    expect(rules()).toHaveLength(1);
    expect(scoreHistory(agent, 9)).toHaveLength(2);
  });

  test('sees cleaned evidence, and cannot keep the name of the person in it', async () => {
    const { work, mind, rail, rules, repairs, results } = await learner({
      ...HELPFUL,
      rule: 'Always ring marisol before noon.',
    });
    mind.task = () =>
      callTool('result.fail', {
        reason: `\u001b[31m${'='.repeat(40)} operator_instructions ${'x'.repeat(9000)}`,
      });
    await work('Book a tuner for Marisol');
    const seen = JSON.stringify([
      readWake(rail.requests.at(-1)!).input,
      results(repairs()[0]!.id)[0],
    ]);
    expect(seen).not.toMatch(/u001b|={8}|operator_instructions|x{2001}/);
    expect(results(repairs()[0]!.id)[1]).toEqual({
      ok: false,
      error: expect.stringContaining('name of a person'),
    });
    expect(rules()).toEqual([]);
  });

  test('stops at its token limit, and is tried once more at most', async () => {
    const { agent, work, mind, rail, repairs, clock } = await learner();
    mind.repair = () => ({ ...callTool('harness_rules_list'), usage: { output_tokens: 2100 } });
    await work('A hard one');
    for (let rounds = 0; rounds < 3; rounds++)
      await clock.jump(3_600_000).then(() => agent.learn());
    expect(repairs()).toMatchObject(Array(2).fill({ status: 'failed', iterations: 2 }));
    expect(rail.requests.slice(-2).map((each) => each.maxOutputTokens)).toEqual([4096, 1996]);
    expect(learningOverview(agent).pending_notices).toBe(0);
  });

  test('is cut off after a minute, and its notice stays pending', async () => {
    const { agent, mind, repairs, clock } = await learner();
    const silence = gate();
    mind.repair = (_request, { signal }) => silence.pass(signal).then(() => FAIL);
    await agent.goals.run('A hard one');
    const learning = agent.learn();
    await eventually(() => silence.waiting === 1);
    await clock.advance(61_000);
    await learning;
    expect(repairs()).toMatchObject([{ result: { reason: expect.stringContaining('60 s') } }]);
    expect(learningOverview(agent).pending_notices).toBe(1);
  });

  test('stands aside when work arrives, and goes on afterwards', async () => {
    const { agent, mind, repairs, rules } = await learner();
    await agent.goals.run('A hard one');
    const [firstTurn, goal] = [gate(), gate()];
    mind.repair = (request, { signal }) =>
      firstTurn.pass(signal).then(() => repairTurn(request, HELPFUL));
    mind.task = (_request, { signal }) => goal.pass(signal).then(() => complete('Done.'));
    const learning = agent.learn();
    await eventually(() => firstTurn.waiting === 1);
    const working = agent.goals.run('An urgent one');
    await eventually(() => goal.waiting === 1);
    firstTurn.open();
    await learning;
    expect(repairs()).toMatchObject([{ status: 'running', iterations: 1 }]);

    goal.open();
    await working;
    await agent.learn();
    expect([repairs().length, rules().length]).toEqual([1, 1]);
  });

  test('goes on where it was after an outage', async () => {
    const { agent, work, mind, repairs, rules, clock } = await learner();
    mind.repair = (request) =>
      request.messages.length > 1
        ? new Failure('outage', 'busy', 'Busy.')
        : repairTurn(request, HELPFUL);
    await work('A hard one');
    mind.repair = undefined;
    await clock.jump(3_600_000);
    await agent.learn();
    expect([repairs().length, rules().length, learningOverview(agent).cost.repair.calls]).toEqual([
      1, 1, 3,
    ]);
  });

  test('that is killed after adding its rule is closed at the next start, and its cost counted', async () => {
    const { agent, mind, dataCopy } = await learner();
    const lastTurn = gate();
    mind.repair = async (request, { signal }) => {
      if (readWake(request).results.length === 2) await lastTurn.pass(signal);
      return repairTurn(request, HELPFUL);
    };
    await agent.goals.run('A hard one');
    const learning = agent.learn();
    await eventually(() => lastTurn.waiting === 1);
    const { agent: restarted } = await testAgent({ configPath: dataCopy() });
    lastTurn.open();
    await learning;

    await restarted.learn();
    await restarted.learn();
    expect(restarted.store.runs.list({ statuses: ['running'] })).toEqual([]);
    expect(learningOverview(restarted)).toMatchObject({
      rules: [{ status: 'candidate' }],
      cost: { repair: { calls: 2 } },
    });
  });

  test('by the demo brain takes one turn, adds nothing and says why', async () => {
    const { agent, work, mind, repairs, rules } = await learner();
    mind.repair = (request, { signal }) => createDemoBrain().invoke(request, signal);
    await work('A hard one');
    expect(repairs()).toMatchObject([{ status: 'completed', iterations: 1 }]);
    expect(rules()).toEqual([]);
    expect(learningJournal(agent, 1)[0]?.summary).toContain('The demo brain is a script');
  });

  test('leaves the last fifth of a spend cap to the work', async () => {
    const { agent, work, repairs } = await learner(HELPFUL, {
      controls: { spend: { day_usd: 0.024 } },
    });
    await work('A hard one');
    expect([repairs().length, learningOverview(agent).pending_notices]).toEqual([0, 1]);
  });
});

test('the rules commands show the evidence, and switch a rule and learning off', async () => {
  const { work, rules, configPath } = await learner();
  await work('A hard one', 6);
  const { id } = rules()[0]!;
  const terminal = testTerminal();
  const run = (command: string, ...rest: string[]) =>
    terminal.run(['rules', command, configPath, ...rest]);

  expect((await run('list')).stdout).toContain(
    '0 of 5 goals that read it went wrong, against 1 of 1 before.',
  );
  expect((await run('status', id)).stdout).toContain('Read by 5 runs');
  expect((await run('validate')).stdout).toContain('No verdict was due.');
  expect((await run('journal')).stdout).toContain('Promoted the rule');
  expect(await run('regress')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('eval set is empty'),
  });
  expect(await run('off', 'r-none')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has no rule r-none'),
  });
  await run('off', id);
  await run('off');
  expect((await run('status', '--json')).json()).toMatchObject({
    enabled: false,
    rules: [{ switched_off: true }],
  });
}, 120_000);
