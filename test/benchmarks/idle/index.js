import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { root, say, stop } from '../../../scripts/toolchain/shell.js';
import { ELECTRON_FLAGS, requireElectron } from '../support/electron.js';
import { deliverDeals, listAgent, register, serveBench } from '../support/practice.js';
import { launch } from '../support/processes.js';
import { mapValues, medians, until } from '../support/sampling.js';
import { scratchHome } from '../support/scratch.js';
import { copyOf, copyOfNode, packApp, packBareApp } from './packaging.js';
import { usageOf } from '../support/process-tree.js';

export const FULL = { rounds: 3, early: 50, late: 500 };
export const QUICK = { rounds: 1, early: 5, late: 20 };

export const TARGETS = {
  ratio_one_agent: 1.3,
  ratio_twenty_agents: 1.6,
  ratio_processor: 3,
  ratio_served: 3,
  growth: 1.1,
};

export const LABELS = {
  ratio_one_agent: 'One agent ÷ a bare tray app, PSS',
  ratio_twenty_agents: '20 agents ÷ a bare tray app, PSS',
  ratio_processor: 'One agent ÷ a bare tray app, processor time',
  ratio_served: '`serve` with 20 agents ÷ a bare Node HTTP server, PSS',
  growth: 'After deal 500 ÷ after deal 50, PSS',
  'pss_mb.bare': 'A bare tray app, MB',
  'pss_mb.one_agent': 'One agent, MB',
  'pss_mb.twenty_agents': '20 agents, MB',
  'pss_mb.bare_server': 'A bare Node HTTP server, MB',
  'pss_mb.served': '`serve` with 20 agents, MB',
  'pss_mb.early_deal': 'After deal 50, MB',
  'pss_mb.late_deal': 'After deal 500, MB',
  'cpu_percent.bare': 'A bare tray app, % of one core',
  'cpu_percent.one_agent': 'One agent, % of one core',
  'cpu_percent.twenty_agents': '20 agents, % of one core',
  'requests_per_minute.one_agent': 'One agent, requests a minute',
  'requests_per_minute.twenty_agents': '20 agents, requests a minute',
};

/** Both apps collect the garbage of their start within this time. */
const SETTLE_MS = 55_000;
/** Twice as long as the bench holds a poll, so that two of each agent's fall inside it. */
const WATCH_MS = 40_000;
/** The app gives back the heap of a busy spell once it has been at rest for a while. */
const REST_AFTER_WORK_MS = 45_000;

const CLI = join(root, 'bin/toll-harness.js');
const BARE_SERVER = `require('node:http').createServer((_, reply) => reply.end()).listen(0, '127.0.0.1')`;

const hidden = (app, ...flags) => [app, ...ELECTRON_FLAGS, '--hidden', ...flags];

function start([program, ...args], env) {
  const app = launch(program, args, { env, stdio: 'ignore' });
  const ended = once(app, 'exit');
  return {
    usage: () => usageOf(app.pid),
    requests: () => 0,
    async stop() {
      app.kill();
      await ended;
    },
  };
}

/** Without `practice`, the agents know the bench by its address alone and keep the live bench's pace. */
async function startWithAgents(command, count, { practice = false } = {}) {
  const env = scratchHome();
  const polling = new Set();
  let requests = 0;
  const bench = await serveBench(env, {
    onRequest({ query, headers }) {
      requests += 1;
      if (Number(query.wait) > 0) polling.add(headers.authorization);
    },
  });
  for (let number = 1; number <= count; number++) {
    const { token } = await register(bench, `Wren ${number}`);
    await listAgent(env, `wren-${number}`, token, { base_url: bench.url, practice });
  }
  // Update checks are on, as they are for an owner, but ask this bench for the release feed.
  const updates = { TOLL_HARNESS_UPDATE_CHECK: 'on', TOLL_HARNESS_UPDATE_URL: `${bench.url}/feed` };
  const app = start(command, { ...env, ...updates });
  await until('every agent to poll', () => polling.size === count);
  return { ...app, bench, requests: () => requests, stop: () => app.stop().then(bench.close) };
}

async function watchAtRest(app) {
  await delay(SETTLE_MS);
  const [before, requestsBefore] = [app.usage(), app.requests()];
  await delay(WATCH_MS);
  const { pssMb, cpuMs } = app.usage();
  return {
    pssMb,
    cpuPercent: (100 * (cpuMs - before.cpuMs)) / WATCH_MS,
    requestsPerMinute: (60_000 * (app.requests() - requestsBefore)) / WATCH_MS,
  };
}

/** Apps at rest do not disturb each other, so a round watches all at once. */
async function sideBySide(programs, rounds) {
  const samples = mapValues(programs, () => []);
  for (let round = 1; round <= rounds; round++) {
    say(`Round ${round} of ${rounds}`);
    const apps = Object.entries({
      bare: start(hidden(programs.bare, '--tray'), scratchHome()),
      one_agent: await startWithAgents(hidden(programs.one_agent), 1),
      twenty_agents: await startWithAgents(hidden(programs.twenty_agents), 20),
      bare_server: start([programs.bare_server, '-e', BARE_SERVER], scratchHome()),
      served: await startWithAgents([programs.served, CLI, 'serve', '--port', '0'], 20),
    });
    await Promise.all(apps.map(async ([name, app]) => samples[name].push(await watchAtRest(app))));
    await Promise.all(apps.map(([, app]) => app.stop()));
  }
  return samples;
}

async function overManyDeals(program, early, late) {
  const app = await startWithAgents(hidden(program), 1, { practice: true });
  async function pssAfter(deals) {
    say(`Delivering ${deals} deals…`);
    await deliverDeals(app.bench, deals);
    await delay(REST_AFTER_WORK_MS);
    return app.usage().pssMb;
  }
  const pss = { early_deal: await pssAfter(early), late_deal: await pssAfter(late - early) };
  await app.stop();
  return pss;
}

export async function measure({ rounds, early, late }) {
  if (process.platform !== 'linux') stop('This benchmark reads PSS, which only Linux reports.');
  const electron = requireElectron();
  const app = packApp(electron);
  const programs = {
    bare: packBareApp(electron),
    one_agent: app,
    twenty_agents: copyOf(app),
    bare_server: copyOfNode(),
    served: copyOfNode(),
  };
  const samples = await sideBySide(programs, rounds);
  const pss = { ...medians(samples, 'pssMb'), ...(await overManyDeals(app, early, late)) };
  const cpu = medians(samples, 'cpuPercent');
  return {
    ratio_processor: cpu.one_agent / cpu.bare,
    ratio_one_agent: pss.one_agent / pss.bare,
    ratio_twenty_agents: pss.twenty_agents / pss.bare,
    ratio_served: pss.served / pss.bare_server,
    growth: pss.late_deal / pss.early_deal,
    pss_mb: pss,
    cpu_percent: cpu,
    requests_per_minute: medians(samples, 'requestsPerMinute'),
    sizes: { rounds, early, late },
    electron: electron.version,
  };
}
