// Every version must open what each earlier one wrote. When this fails, add a migration: the
// folders in test/fixtures/stored-data are never rewritten.
import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import type { Agent } from '../../../src-main/host/agent.ts';
import { alertSettings } from '../../../src-main/alerts/settings.ts';
import { machineSecrets } from '../../../src-main/core/machine-secrets.ts';
import { verifyAgent, verifyExport } from '../../../src-main/audit/audit.ts';
import { restoreAgent } from '../../../src-main/backup/backup.ts';
import { dealId, DealSummaries } from '../../../src-main/api/deals.ts';
import { learningOverview } from '../../../src-main/learning/learning.ts';
import {
  callTool,
  complete,
  scriptedRail,
  type ScriptStep,
} from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { testHarness } from '../../support/agent.ts';
import { scratchFolder } from '../../support/scratch.ts';
import * as stored from './contents.ts';

/** A copy as its owner had it: git keeps no modes, and the home lists agents by their full path. */
function copyOf(version: string) {
  const folder = scratchFolder();
  cpSync(join(stored.STORED_DATA, version), folder, { recursive: true });
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
    chmodSync(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o700 : 0o600);
  const machine = new Sqlite(join(folder, 'home/machine.sqlite3'));
  machine.prepare('UPDATE agents SET config_path = ?').run(join(folder, stored.AGENT_FILE));
  machine.close();
  const facts: stored.Facts = JSON.parse(readFileSync(join(folder, 'facts.json'), 'utf8'));
  return { folder, facts };
}

/** Opens it a minute after it was written, so that nothing in it has expired. */
async function open(version: string, ...script: ScriptStep[]) {
  const { folder, facts } = copyOf(version);
  const skew = facts.writtenAt + 60_000 - Date.now();
  const clock = { now: () => Date.now() + skew, sleep: systemClock.sleep };
  const rail = scriptedRail(script);
  const harness = testHarness({ home: join(folder, 'home'), clock, railFor: () => rail });
  const entries = await harness.entries();
  expect(entries).toMatchObject([{ ok: true, name: 'Wren', bench: 'practice' }]);
  const agent = await harness.agent(entries[0]!.id);
  const lastSent = () => JSON.stringify(rail.requests.at(-1)?.messages);
  return { facts, harness, agent, lastSent };
}

const runOf = ({ store }: Agent, goal: string) =>
  store.runs.list({ purpose: 'goal' }).find((run) => run.goal === goal)!.id;

describe.each(readdirSync(stored.STORED_DATA))('what version %s stored', (version) => {
  test('opens whole, with its chain intact', async () => {
    const { facts, harness, agent } = await open(version);
    const { journal, artifacts, inbox, spend } = agent.store;
    expect(journal.get(facts.head.seq)?.hash).toBe(facts.head.hash);
    expect(await verifyAgent(agent)).toMatchObject({ ok: true });

    const [receipt] = journal.read({ kinds: ['deal.receipt'] });
    expect(receipt?.payload.row).toMatchObject({ resolution: 'delivered' });
    expect(
      (await new DealSummaries().of(journal)).has(dealId(receipt!.want!, receipt!.round)),
    ).toBe(true);
    expect(readFileSync(artifacts.pathOf(facts.deliveredFile), 'latin1')).toMatch(/^%PDF/);
    const { person } = await harness.machine.practice.bench();
    expect(await person.want(receipt!.want!)).toMatchObject({
      text: stored.WANT,
      status: 'delivered',
    });

    expect(agent.market.loopGuard().states.filter(({ parked }) => parked)).toHaveLength(1);
    expect(inbox.list().map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['parked', 'question', 'approval', 'sign-in']),
    );
    expect(learningOverview(agent).rules).toMatchObject([{ rule: stored.RULE }]);
    expect(spend.total().calls).toBe(journal.read({ kinds: ['model.response'] }).length);
    expect(await agent.secrets.get(stored.SECRET.name)).toBe(stored.SECRET.value);
    expect(harness.allAgentsCap()).toBe(stored.ALL_AGENTS_CAP);
  });

  test('resumes its waiting run with the checkpoint, the knowledge and the memory', async () => {
    const recall = [
      callTool('state.load'),
      callTool('memory.search', { query: stored.MEMORY.key }),
    ];
    const { agent } = await open(version, ...recall, complete('Oslo'));
    const run = runOf(agent, stored.GOALS.waiting);
    await agent.goals.answer(run, 'Oslo');
    expect(await agent.goals.resume(run)).toMatchObject({ status: 'completed' });

    const results = agent.store.journal.read({ run, kinds: ['tool.result'] });
    expect(results.slice(-3, -1).map(({ payload }) => payload.output)).toEqual([
      { checkpoint: stored.CHECKPOINT, persistent_knowledge: stored.KNOWLEDGE },
      { memories: [stored.MEMORY] },
    ]);
    expect(await verifyAgent(agent)).toMatchObject({ ok: true });
  });

  test('carries on its suspended wake, and the call that waited for approval', async () => {
    const { agent, lastSent } = await open(version, complete('Two.'), complete('Written.'));
    const suspended = await agent.goals.resume(runOf(agent, stored.GOALS.suspended));
    expect(suspended.status).toBe('completed');
    expect(lastSent()).toContain('Two ferries so far.');

    const run = runOf(agent, stored.GOALS.approval);
    await agent.decide(agent.approvals()[0]!.approvalId, true);
    expect(await agent.goals.resume(run)).toMatchObject({ status: 'completed' });
    expect(readFileSync(join(agent.store.artifacts.folder(run), 'list.txt'), 'utf8')).toBe('Socks');
  });

  test('restores its backup, and verifies its exported deal', async () => {
    const { folder } = copyOf(version);
    const backup = join(folder, stored.BACKUP_FILE);
    const restored = await restoreAgent(testHarness(), backup, stored.PASSPHRASE);
    expect(await verifyAgent(restored)).toMatchObject({ ok: true });
    expect(restored.store.journal.read({ kinds: ['deal.receipt'] })).toHaveLength(1);
    expect(await restored.secrets.get(stored.SECRET.name)).toBe(stored.SECRET.value);
    expect(await verifyExport(join(folder, stored.PROOF_FILE))).toMatchObject({ ok: true });
  });
});

const sinceServing = readdirSync(stored.STORED_DATA).filter((version) => version !== '0.1.0');

test.for(sinceServing)('version %s keeps its browsers, alerts and span proof', async (version) => {
  const { facts, harness } = await open(version);
  expect(harness.signIns.use(facts.away!.session)).toMatchObject({ device: 'A phone' });
  const [channel] = alertSettings(harness.machine).channels;
  expect(await machineSecrets(harness.machine).get(`alert_address.${channel!.id}`)).toBe(
    facts.away!.alertAddress,
  );
  const proof = join(stored.STORED_DATA, version, stored.SPAN_PROOF_FILE);
  expect(await verifyExport(proof)).toMatchObject({ ok: true });
});
