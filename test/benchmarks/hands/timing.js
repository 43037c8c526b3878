// Times one kind of work through a real agent and without one, in turns.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { median, now } from '../support/sampling.js';
import { openToolCaller } from '../support/tool-caller.js';
import { FILES, PYTHON, TOTALS, WEB_PAGE, writeFiles } from './inputs.js';

const { work, site, samples, warmUp } = JSON.parse(process.argv[2]);
const folder = join(process.env.HOME, 'bare');
mkdirSync(folder);
for (const [name, content] of Object.entries(FILES)) writeFileSync(join(folder, name), content);

async function shell(call, command) {
  const { Bash, ReadWriteFs } = await import('just-bash');
  const fs = new ReadWriteFs({ root: folder });
  const bash = new Bash({ fs, cwd: '/', python: true, javascript: true });
  const { stdout: expected } = await bash.exec(command);
  assert.notEqual(expected, '');
  return {
    bare: async () => assert.equal((await bash.exec(command)).stdout, expected),
    ours: async () => assert.equal((await call('shell.run', { command })).stdout, expected),
  };
}

const WORK = {
  async page(call) {
    const { htmlText } = await import('../../../src-main/capabilities/formats/html.ts');
    const url = `${site}/page`;
    return {
      bare: () => assert.match(htmlText({ html: WEB_PAGE, url, mainContent: true }).text, /Week 9/),
      ours: async () => assert.match((await call('web.fetch', { url })).content, /Week 9/),
    };
  },
  totals: (call) => shell(call, TOTALS),
  echo: (call) => shell(call, 'echo hello'),
  python: (call) => shell(call, PYTHON),
  async flyer(call) {
    const { openBarePrinter } = await import('./bare-print.js');
    const print = await openBarePrinter(join(process.env.HOME, 'bare-profile'));
    const convert = () => call('files.convert', { from: 'flyer.html', to: 'flyer.pdf' });
    return {
      bare: async () => assert.ok((await print(join(folder, 'flyer.html'))) > 5000),
      ours: async () => assert.equal((await convert()).pages, 1),
      // A browser goes on working after it has closed a tab, which must not fall on the other.
      restMs: 400,
    };
  },
};

const caller = await openToolCaller(work, site);
const times = { bare: [], ours: [] };
await caller.run(async (call) => {
  await writeFiles(call);
  const sides = await WORK[work](call);
  for (let turn = 0; turn < warmUp + samples; turn++) {
    for (const side of turn % 2 ? ['bare', 'ours'] : ['ours', 'bare']) {
      await delay(sides.restMs ?? 10);
      const start = now();
      await sides[side]();
      times[side].push(now() - start);
    }
  }
});
await caller.close();
const [bare, ours] = [times.bare, times.ours].map((all) => median(all.slice(warmUp)));
process.send({ bare, ours, ratio: ours / bare, first: times.ours[0] }, () => process.exit(0));
