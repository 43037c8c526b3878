import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { say, stop } from '../../../scripts/toolchain/shell.js';
import { ELECTRON_FLAGS, requireElectron } from '../support/electron.js';
import { deliverDeals, listAgent, register, serveBench } from '../support/practice.js';
import { launch } from '../support/processes.js';
import { interleave, medians, until } from '../support/sampling.js';
import { scratchHome } from '../support/scratch.js';
import { packApp, packBareApp } from './packaging.js';
import { usageOf } from './process-tree.js';

export const FULL = { rounds: 3, early: 50, late: 500 };
export const QUICK = { rounds: 1, early: 5, late: 20 };

export const TARGETS = { ratio_one_agent: 1.3, ratio_twenty_agents: 1.6, growth: 1.1 };

export const LABELS = {
  ratio_one_agent: 'One agent ÷ a bare tray app, PSS',
  ratio_twenty_agents: '20 agents ÷ a bare tray app, PSS',
  growth: 'After deal 500 ÷ after deal 50, PSS',
  'pss_mb.bare': 'A bare tray app, MB',
  'pss_mb.one_agent': 'One agent, MB',
  'pss_mb.twenty_agents': '20 agents, MB',
  'pss_mb.early_deal': 'After deal 50, MB',
  'pss_mb.late_deal': 'After deal 500, MB',
  'cpu_percent.bare': 'A bare tray app, % of one core',
  'cpu_percent.one_agent': 'One agent, % of one core',
  'cpu_percent.twenty_agents': '20 agents, % of one core',
  'requests_per_minute.one_agent': 'One agent, requests a minute',
  'requests_per_minute.twenty_agents': '20 agents, requests a minute',
};

const SETTLE_MS = 5000;
/** As long as the bench holds a poll, so that each agent's one poll falls inside it. */
const WATCH_MS = 20_000;

async function withApp(program, flags, env, work) {
  const app = launch(program, [...ELECTRON_FLAGS, '--hidden', ...flags], { env, stdio: 'ignore' });
  const ended = once(app, 'exit');
  try {
    return await work(app.pid);
  } finally {
    app.kill();
    await ended;
  }
}

/** Update checks are on, as they are for an owner, but ask the loopback bench for the release feed. */
function checkingForUpdates(env, { url }) {
  return { ...env, TOLL_HARNESS_UPDATE_CHECK: 'on', TOLL_HARNESS_UPDATE_URL: `${url}/releases` };
}

async function watchAtRest(pid, requestsSoFar = () => 0) {
  await delay(SETTLE_MS);
  const [before, requestsBefore] = [usageOf(pid), requestsSoFar()];
  await delay(WATCH_MS);
  const { pssMb, cpuMs } = usageOf(pid);
  return {
    pssMb,
    cpuPercent: (100 * (cpuMs - before.cpuMs)) / WATCH_MS,
    requestsPerMinute: (60_000 * (requestsSoFar() - requestsBefore)) / WATCH_MS,
  };
}

/** The agents know the bench by its address alone, so they keep the pace of the live bench. */
async function withAgents(program, count) {
  const env = scratchHome();
  const polling = new Set();
  let requests = 0;
  const bench = await serveBench(env, {
    onRequest(request) {
      requests += 1;
      if (Number(request.query.wait) > 0) polling.add(request.headers.authorization);
    },
  });
  try {
    for (let number = 1; number <= count; number++) {
      const { token } = await register(bench, `Wren ${number}`);
      await listAgent(env, `wren-${number}`, token, { base_url: bench.url });
    }
    return await withApp(program, [], checkingForUpdates(env, bench), async (pid) => {
      await until('every agent to poll', () => polling.size === count);
      return watchAtRest(pid, () => requests);
    });
  } finally {
    await bench.close();
  }
}

async function overManyDeals(program, early, late) {
  const env = scratchHome();
  const bench = await serveBench(env);
  try {
    await listAgent(env, 'wren', (await register(bench, 'Wren')).token, { practice: true });
    return await withApp(program, [], checkingForUpdates(env, bench), async (pid) => {
      async function pssAfter(deals) {
        say(`Delivering ${deals} deals…`);
        await deliverDeals(bench, deals);
        return (await watchAtRest(pid)).pssMb;
      }
      return { early_deal: await pssAfter(early), late_deal: await pssAfter(late - early) };
    });
  } finally {
    await bench.close();
  }
}

export async function measure({ rounds, early, late }) {
  if (process.platform !== 'linux') stop('This benchmark reads PSS, which only Linux reports.');
  const electron = requireElectron();
  const [app, bareApp] = [packApp(electron), packBareApp(electron)];
  const samples = await interleave(rounds, {
    bare: () => withApp(bareApp, ['--tray'], scratchHome(), watchAtRest),
    one_agent: () => withAgents(app, 1),
    twenty_agents: () => withAgents(app, 20),
  });
  const pss = { ...medians(samples, 'pssMb'), ...(await overManyDeals(app, early, late)) };
  return {
    ratio_one_agent: pss.one_agent / pss.bare,
    ratio_twenty_agents: pss.twenty_agents / pss.bare,
    growth: pss.late_deal / pss.early_deal,
    pss_mb: pss,
    cpu_percent: medians(samples, 'cpuPercent'),
    requests_per_minute: medians(samples, 'requestsPerMinute'),
    sizes: { rounds, early, late },
    electron: electron.version,
  };
}
