import assert from 'node:assert/strict';
import { join } from 'node:path';
import { say } from '../../../scripts/toolchain/shell.js';
import { requireElectron } from '../support/electron.js';
import { serveBench } from '../support/practice.js';
import { interleave, mapValues, median, medians, now } from '../support/sampling.js';
import { scratchFolder, scratchHome } from '../support/scratch.js';
import { openApp } from './app.js';
import { agentWithRecord } from './long-record.js';

export const FULL = { rounds: 3, repeats: 11, small: 10_000, large: 1_000_000 };
export const QUICK = { rounds: 1, repeats: 7, small: 10_000, large: 50_000 };

export const TARGETS = {
  ratio_to_allowed: 1,
  ratio_export: 2,
  prefix_ms: 300,
  longest_block_ms: 50,
};

export const LABELS = {
  ratio_to_allowed: 'Worst page, filter or word ÷ its allowance',
  ratio_export: "Exporting a deal's span at 1,000,000 ÷ at 10,000",
  prefix_ms: 'Slowest prefix search, ms',
  longest_block_ms: 'Longest block of the main process, ms',
  'ms.small.open': 'Open at 10,000, ms',
  'ms.large.open': 'Open at 1,000,000, ms',
  'ms.small.scroll': 'Scroll at 10,000, ms',
  'ms.large.scroll': 'Scroll at 1,000,000, ms',
  'ms.small.filter_kind': 'Filter by kind at 10,000, ms',
  'ms.large.filter_kind': 'Filter by kind at 1,000,000, ms',
  'ms.small.common_word': 'A common word at 10,000, ms',
  'ms.large.common_word': 'A common word at 1,000,000, ms',
  'export_ms.small': "Exporting a deal's span at 10,000, ms",
  'export_ms.large': "Exporting a deal's span at 1,000,000, ms",
  'jobs_s.index': 'Building the index of 1,000,000, once, s',
  'jobs_s.verify': 'Verifying them, s',
  'jobs_s.export': 'Exporting a deal with the whole chain, s',
};

/** As many events as the window asks for at a time. */
const PAGE = 200;
const EVERYTHING = { words: true, contacts: true, files: true };
const PREFIXES = ['prefix', 'one_letter_prefix'];

/** `place` runs from 0 to 1 over the repeats. */
function queriesAt(place, { size, deal: { want, round, run, word } }) {
  return {
    open: {},
    scroll: { before: Math.round(PAGE + (size - PAGE) * place) },
    filter_kind: { kinds: ['deal.signed', 'tool.called'] },
    filter_problems: { problems: true },
    filter_deal: { want, round },
    filter_run: { run },
    common_word: { text: 'piano' },
    rare_word: { text: word },
    two_words: { text: 'piano florist' },
    prefix: { text: 'tow*' },
    one_letter_prefix: { text: 't*' },
  };
}

/** The window rests on a screen that draws nothing, so that a reply's time is the query's own. */
async function whileWriting(electron, { env, agentId }, work) {
  const app = await openApp(electron, env);
  try {
    const { value: runId } = await app.ask('goals.run', { agentId, goal: 'Keep writing.' });
    const page = (query) => app.ask('timeline.page', { agentId, query: { limit: PAGE, ...query } });
    const newest = async () => (await page({ limit: 1 })).value.events[0].seq;
    await app.page.getByRole('tab', { name: 'Inbox' }).click();
    const before = await newest();
    const result = await work(app, page);
    assert.ok((await newest()) > before, 'The agent was not writing.');
    await app.ask('goals.cancel', { agentId, runId });
    return result;
  } finally {
    await app.close();
  }
}

async function longJobs(app, page, { agentId, deal: { want, round } }) {
  await app.saveDialogsTo(join(scratchFolder(), 'deal.html'));
  const jobs = {
    overview: () => app.ask('overview.get', { agentId }),
    index: () => page({ text: 'piano' }),
    // From here on the timeline screen is open, and follows the agent.
    screen: () => app.showTimeline(),
    verify: () => app.ask('audit.verify', { agentId, jobId: 'verify' }),
    export: () =>
      app.ask('audit.exportDeal', {
        agentId,
        want,
        round,
        disclosure: EVERYTHING,
        jobId: 'export',
      }),
  };
  const [seconds, blockMs] = [{}, {}];
  for (const [name, job] of Object.entries(jobs)) {
    say(`The long job "${name}"…`);
    blockMs[name] = await app.longestBlockDuring(async () => {
      const began = now();
      const { value } = (await job()) ?? {};
      seconds[name] = (now() - began) / 1000;
      assert.notEqual((value?.verification ?? value)?.ok, false, `${name} found a fault.`);
    });
  }
  return { seconds, blockMs };
}

async function browse(app, page, scene, repeats) {
  const times = mapValues(queriesAt(0, scene), () => []);
  const blockMs = await app.longestBlockDuring(async () => {
    for (let repeat = 0; repeat < repeats; repeat++) {
      for (const [name, query] of Object.entries(queriesAt(repeat / repeats, scene))) {
        const { value, ms } = await page(query);
        assert.ok(value.events.length > 0, `${name} found nothing.`);
        times[name].push(ms);
      }
    }
  });
  await app.saveDialogsTo(join(scratchFolder(), 'deal.html'));
  const {
    agentId,
    deal: { want, round },
  } = scene;
  const choice = { agentId, want, round, disclosure: EVERYTHING, span: true, jobId: 'span' };
  const { value, ms: exportMs } = await app.ask('audit.exportDeal', choice);
  assert.ok(value.verification.ok, 'The span did not verify.');
  return { times, blockMs, exportMs };
}

async function setScene(size) {
  say(`Writing ${size} events…`);
  const env = scratchHome();
  const bench = await serveBench(env);
  return { env, bench, size, ...(await agentWithRecord(env, bench, size)) };
}

export async function measure({ rounds, repeats, small, large }) {
  const electron = requireElectron();
  const scenes = { small: await setScene(small), large: await setScene(large) };
  try {
    const jobs = await whileWriting(electron, scenes.large, (app, page) =>
      longJobs(app, page, scenes.large),
    );
    const samples = await interleave(
      rounds,
      mapValues(
        scenes,
        (scene) => () =>
          whileWriting(electron, scene, (app, page) => browse(app, page, scene, repeats)),
      ),
    );
    const ms = mapValues(samples, (own) =>
      mapValues(own[0].times, (_, name) => median(own.flatMap(({ times }) => times[name]))),
    );
    const exact = Object.keys(ms.large).filter((name) => !PREFIXES.includes(name));
    const blockMs = {
      ...jobs.blockMs,
      browsing: Math.max(...samples.large.map(({ blockMs }) => blockMs)),
    };
    const exportMs = medians(samples, 'exportMs');
    return {
      ratio_export: exportMs.large / exportMs.small,
      export_ms: exportMs,
      ratio_to_allowed: Math.max(
        ...exact.map((name) => ms.large[name] / Math.max(2 * ms.small[name], 10)),
      ),
      prefix_ms: Math.max(...PREFIXES.map((name) => ms.large[name])),
      longest_block_ms: Math.max(...Object.values(blockMs)),
      ms,
      block_ms: blockMs,
      jobs_s: jobs.seconds,
      sizes: { rounds, repeats, small, large },
      electron: electron.version,
    };
  } finally {
    await Promise.all(Object.values(scenes).map(({ bench }) => bench.close()));
  }
}
