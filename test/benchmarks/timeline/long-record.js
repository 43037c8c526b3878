// Makes a journal of any length: one real practice deal, then copies of it under new ids and words.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Harness } from '../../../dist/index.js';
import { seasonedAgent } from '../support/seasoned-agent.js';

const DEALS_PER_COMMIT = 50;
/** Enough that the problems fill a page on the small record too, so that like is timed with like. */
const SEND_BACKS = 2;
const YEAR_MS = 365 * 86_400_000;
const TRADES = ['tuner', 'plumber', 'florist', 'tutor', 'tailor', 'translator', 'gardener'];

/** A word that only this copy holds. */
const rareWord = (copy) => `town${copy.toString(36)}x`;

function copyOf(template, ids, copy) {
  const ending = copy.toString(16).padStart(8, '0');
  return JSON.parse(
    template
      .replace(ids, (id) => id.slice(0, -ending.length) + ending)
      .replaceAll('piano tuner', `piano ${TRADES[copy % TRADES.length]} in ${rareWord(copy)}`),
  );
}

function append({ journal, runs }, deal, time) {
  for (const run of deal.runs) runs.create(run);
  for (const { kind, payload, source, run, parent_run, dispatch, want, round } of deal.events)
    journal.append({
      kind,
      payload,
      source,
      run,
      parentRun: parent_run,
      dispatch,
      want,
      round,
      time,
    });
  const { want, round } = deal.events[0];
  const payload = { reason: 'Too far away.' };
  for (let count = 0; count < SEND_BACKS; count++)
    journal.append({ kind: 'deal.sent_back', payload, want, round, time });
}

/** Returns the copy in the middle of the record, for queries to look for. */
function fill(store, size) {
  const events = store.journal.read({}).filter(({ want }) => want !== null);
  const ids = new Set(
    events.flatMap(({ run, dispatch, want }) => [run ?? [], dispatch ?? [], want].flat()),
  );
  const idPattern = new RegExp([...ids].join('|'), 'g');
  const template = JSON.stringify({ events, runs: store.runs.list() });
  const copies = Math.ceil(size / (events.length + SEND_BACKS));
  for (let copy = 0; copy < copies;) {
    store.database.transaction(() => {
      for (const end = Math.min(copy + DEALS_PER_COMMIT, copies); copy < end; copy++) {
        const time = new Date(Date.now() - YEAR_MS * (1 - copy / copies)).toISOString();
        append(store, copyOf(template, idPattern, copy), time);
      }
    });
  }
  const middle = copyOf(template, idPattern, copies >> 1);
  const { want, round } = middle.events[0];
  return { want, round, run: middle.runs[0].id, word: rareWord(copies >> 1) };
}

function switchToWritingRail(configPath) {
  const module = fileURLToPath(new URL('writing-rail.js', import.meta.url));
  const changes = { model: { adapter: 'module', module }, runtime: { max_iterations: 1_000_000 } };
  writeFileSync(
    configPath,
    JSON.stringify({ ...JSON.parse(readFileSync(configPath, 'utf8')), ...changes }),
  );
}

export async function agentWithRecord(env, bench, size) {
  const { id, configPath } = await seasonedAgent(env, bench, 1);
  const harness = new Harness({ env });
  try {
    const deal = fill((await harness.agent(id)).store, size);
    switchToWritingRail(configPath);
    return { agentId: id, deal };
  } finally {
    await harness.close();
  }
}
