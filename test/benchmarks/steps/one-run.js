// One timed run of one runtime, in a process of its own.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createScript, LAST_WORDS } from './script.js';

const { runtime, steps, warmUpSteps, folder, reach } = JSON.parse(process.argv[2]);
const { prepare } = await import(`./runtimes/${runtime}.js`);

async function timedRun(name, steps) {
  const script = createScript(steps);
  mkdirSync(join(folder, name), { recursive: true });
  const { run, close } = await prepare({ script, steps, reach, folder: join(folder, name) });
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  const lastWords = await run();
  const [ms, { user, system }] = [performance.now() - began, process.cpuUsage(cpuBefore)];
  await close?.();
  assert.equal(lastWords, LAST_WORDS);
  assert.ok(script.isPlayedOut(), `${runtime} did not take every step.`);
  return { ms: ms / steps, cpuMs: (user + system) / 1000 / steps };
}

await timedRun('warm-up', warmUpSteps);
const sample = await timedRun('timed', steps);
process.send(sample);
