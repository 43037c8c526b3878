// The least that a client can do before it calls a model: the same HTTP calls and one synced write.
import { fsyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { benchCaller } from '../support/bench-caller.js';
import { now } from '../support/sampling.js';
import { POLL_PAUSE_MS } from './terms.js';

const { line, url, token } = JSON.parse(process.argv[2]);
const call = benchCaller(url, token);
const record = openSync(join(process.env.HOME, 'record.jsonl'), 'a');

function begin(work) {
  writeSync(record, `${JSON.stringify(work)}\n`);
  fsyncSync(record);
  process.send(now());
}

async function readStep({ deal_id: deal, target_id: want }) {
  await call('GET', `deals/${deal}/current-step`);
  await call('GET', `targets/${want}/brief`);
  const { current_step: step } = await call('GET', `deals/${deal}/current-step`);
  await call('POST', `deals/${deal}/steps/${step.id}/worker-status`, {
    state: 'running',
    round: 0,
  });
  await call('GET', `targets/${want}/brief`);
  await (await fetch(`${url}/static/agent-skill.md`)).text();
  return step;
}

async function followAttention() {
  for (const begun = new Set(); ; await delay(POLL_PAUSE_MS)) {
    const { attention } = await call('GET', 'me/attention?wait=20');
    for (const entry of attention) {
      if (!entry.deal_id || begun.has(entry.deal_id)) continue;
      begun.add(entry.deal_id);
      begin(await readStep(entry));
    }
  }
}

async function followItems() {
  for (let after = 0; ;) {
    const { items, cursor } = await call('GET', `me/items?wait=55&after=${after}`);
    after = cursor;
    for (const item of items.filter(({ kind }) => kind === 'step')) {
      await call('POST', `me/items/${item.id}/seen`, {});
      begin(item);
    }
  }
}

await (line === 'items' ? followItems() : followAttention());
