import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Harness } from '../../../src-main/host/harness.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { logFault } from '../../../src-main/system/log.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

function openHarness(env: NodeJS.ProcessEnv = {}) {
  const home = join(scratchFolder(), 'home');
  const time = { now: 0 };
  const harness = new Harness({ home, env, clock: { ...systemClock, now: () => time.now } });
  onTestFinished(() => harness.close());
  const file = join(home, 'harness.log');
  const lines = () => readFileSync(file, 'utf8').trimEnd().split('\n');
  return { harness, home, file, lines, time };
}

test('an agent that cannot start is logged, for the owner alone', async () => {
  const { harness, file, lines } = openHarness();
  const { configPath } = await harness.add(writeAgentFile({}));
  await harness.release(configPath);
  expect(existsSync(file)).toBe(false);
  rmSync(configPath);
  await harness.startAll();

  expect(lines()).toEqual([expect.stringMatching(/Starting an agent: .*no such file/)]);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('no stored secret, variable or key-shaped text reaches it, even where a line is cut', async () => {
  const { harness, lines } = openHarness({ SOME_API_KEY: 'from-the-environment' });
  const agent = await harness.open(writeAgentFile({}));
  await agent.secrets.set('mine', 'otter lamp viola');
  logFault('Testing', 'otter%20lamp%20viola from-the-environment sk-abcdefghijklmnopqrstuv');
  logFault('Testing', `${'x'.repeat(1980)} otter lamp viola`);

  expect(lines()[0]).toContain('[secret:mine] [secret:SOME_API_KEY] [REDACTED]');
  expect(lines()[1]).not.toContain('otter');
});

test('faults that keep recurring are written once an hour', () => {
  const { lines, time } = openHarness();
  for (; time.now < 90 * 60_000; time.now += 1000)
    for (const doing of ['Reading', 'Writing']) logFault(doing, 'no luck');
  expect(lines()).toHaveLength(4);
});

test('it keeps three files at most', () => {
  const { home } = openHarness();
  for (let count = 0; count < 1100; count += 1) logFault(`Try ${count}`, 'x'.repeat(5000));
  expect(readdirSync(home).sort()).toEqual(['harness.log', 'harness.log.1', 'harness.log.2']);
});

test('a cancellation, or a fault after closing, touches no file', async () => {
  const { harness, home } = openHarness();
  logFault('Waiting', AbortSignal.abort().reason);
  await harness.close();
  logFault('Late', new Error('too late'));
  expect(existsSync(home)).toBe(false);
});

test('it never throws', () => {
  const { home } = openHarness();
  writeFileSync(home, 'a file where the folder should be');
  for (const error of [new Error('lost'), Object.create(null)])
    expect(() => logFault('Testing', error)).not.toThrow();
});

test('doctor names it', async () => {
  const result = await testTerminal().run(['doctor', writeAgentFile({})]);
  expect(result.json().checks.at(-1)).toEqual({
    name: 'log',
    status: 'ok',
    detail: expect.stringContaining('harness.log'),
  });
});
