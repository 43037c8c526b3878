import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { sampleOutcome, samplePlan, sampleProposal } from '../../support/practice-samples.ts';
import { listAgent, register, serveBench } from '../support/practice.js';
import { end, launchScript } from '../support/processes.js';
import { interleave, mapValues, medians, now, percentile, until } from '../support/sampling.js';
import { scratchHome } from '../support/scratch.js';
import { LONG_WANT, POLL_PAUSE_MS } from './terms.js';

export const FULL = { rounds: 3, samples: 30 };
export const QUICK = { rounds: 1, samples: 8 };

export const TARGETS = { ratio_attention: 3, ratio_items: 2 };

export const LABELS = {
  ratio_attention: 'Attention line ÷ bare client, p95',
  ratio_items: 'Item line ÷ bare client, p95',
  'p95_ms.attention': 'Attention line, ms',
  'p95_ms.bare_attention': 'Its bare client, ms',
  'p95_ms.items': 'Item line, ms',
  'p95_ms.bare_items': 'Its bare client, ms',
  'p95_ms_after_poll.attention': 'Attention line without the wait for the next poll, ms',
  'p95_ms_after_poll.bare_attention': 'Its bare client without that wait, ms',
};

const WARM_UPS = 3;
const REST_MS = 100;
const LONGEST_REACTION_MS = 30_000;
const POLL = /\/me\/(attention|items)$/;

/** A want whose plan lacks only the person's yes. With that yes, its step is the agent's work. */
async function plannedWant(bench, call, text) {
  const { id: wantId } = await bench.person.act({
    type: 'post-want',
    want: { text, invite: false },
  });
  const { proposal_id: proposalId } = await call(
    'POST',
    `targets/${wantId}/proposals`,
    sampleProposal(),
  );
  await bench.person.act({ type: 'select', wantId, proposalId });
  const draft = `targets/${wantId}/proposals/draft`;
  await call('PUT', draft, { kind: 'plan', form: samplePlan() });
  await call('PUT', draft, { kind: 'plan', file: true, accept_rules: true });
  return wantId;
}

async function nextReaction(child) {
  const signal = AbortSignal.timeout(LONGEST_REACTION_MS);
  const [railCalledAt] = await once(child, 'message', { signal }).catch(() => {
    throw new Error(`${child.spawnargs.at(-2)} never called its rail.`);
  });
  return railCalledAt;
}

function routeOf({ method, path }) {
  return `${method} ${path.replace('/api/bench/', '').replace(/\b[\w-]*[\da-f]{12}\b/g, '{id}')}`;
}

async function setScene(line, wantCount) {
  const env = scratchHome();
  const scene = { env, requests: [], changedAt: undefined };
  scene.bench = await serveBench(env, {
    onRequest: (request) => scene.requests.push({ request, at: now() }),
    onEffect: () => (scene.changedAt ??= now()),
  });
  const { token, call } = await register(scene.bench, 'Wren');
  const { configPath } = await listAgent(env, 'wren', token, { practice: true, line });
  const longWant = await plannedWant(scene.bench, call, LONG_WANT);
  const wants = [];
  while (wants.length < wantCount)
    wants.push(await plannedWant(scene.bench, call, 'Find me a piano tuner'));
  return Object.assign(scene, {
    call,
    longWant,
    wants,
    input: { line, token, configPath, url: scene.bench.url },
  });
}

async function timeReaction(scene, child, wantId) {
  scene.changedAt = undefined;
  const reaction = nextReaction(child);
  await scene.bench.person.act({ type: 'accept-plan', wantId });
  const appearedAt = scene.changedAt;
  const calledAt = await reaction;
  const before = scene.requests.filter(({ at }) => at < calledAt);
  const listing = before.findIndex(
    ({ request }) => POLL.test(request.path) && JSON.stringify(request.reply).includes(wantId),
  );
  return {
    ms: calledAt - appearedAt,
    msAfterPoll: calledAt - Math.max(appearedAt, before[listing].at),
    calls: before.slice(listing).map(({ request }) => routeOf(request)),
  };
}

/** The bare client only reacts, so its step is handed in for it. */
async function finishDeal({ bench, call }, wantId, client) {
  const read = () => bench.person.want(wantId);
  if (client === 'bare')
    await call(
      'POST',
      `targets/${wantId}/outcomes`,
      sampleOutcome((await read()).deal.currentStepId),
    );
  await until('the hand-in', async () => (await read()).can.includes('approve'));
  await bench.person.act({ type: 'approve', wantId });
}

async function session(client, line, count) {
  const scene = await setScene(line, WARM_UPS + count);
  const child = launchScript(
    new URL(`${client}-client.js`, import.meta.url),
    scene.input,
    scene.env,
  );
  const samples = [];
  try {
    for (const [index, wantId] of scene.wants.entries()) {
      // Work appears at moments spread evenly over the pause between two polls.
      await delay(REST_MS + (POLL_PAUSE_MS * index) / scene.wants.length);
      samples.push(await timeReaction(scene, child, wantId));
      await finishDeal(scene, wantId, client);
      // Not sooner: under a spend cap, an agent's very first call has to end before a second starts.
      if (index === 0) await timeReaction(scene, child, scene.longWant);
    }
  } finally {
    await end(child);
    await scene.bench.close();
  }
  const timed = samples.slice(WARM_UPS);
  const rank = (field, which) =>
    percentile(
      timed.map((sample) => sample[field]),
      which,
    );
  const [{ calls }] = timed.toSorted((a, b) => a.calls.length - b.calls.length);
  return { p50: rank('ms', 50), p95: rank('ms', 95), p95AfterPoll: rank('msAfterPoll', 95), calls };
}

export async function measure({ rounds, samples: count }) {
  const samples = await interleave(rounds, {
    attention: () => session('harness', 'attention', count),
    bare_attention: () => session('bare', 'attention', count),
    items: () => session('harness', 'items', count),
    bare_items: () => session('bare', 'items', count),
  });
  const p95 = medians(samples, 'p95');
  return {
    ratio_attention: p95.attention / p95.bare_attention,
    ratio_items: p95.items / p95.bare_items,
    p95_ms: p95,
    p50_ms: medians(samples, 'p50'),
    p95_ms_after_poll: medians(samples, 'p95AfterPoll'),
    calls: mapValues(samples, ([{ calls }]) => calls),
    sizes: { rounds, samples: count },
  };
}
