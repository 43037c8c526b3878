// Adds this version's folder to test/fixtures/stored-data: `node test/integration/stored-data/write.ts`.
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import type { Agent } from '../../../src-main/host/agent.ts';
import { addChannel } from '../../../src-main/alerts/channels.ts';
import { exportDeal, findDeal } from '../../../src-main/audit/audit.ts';
import { backUpAgent } from '../../../src-main/backup/backup.ts';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { Harness } from '../../../src-main/host/harness.ts';
import { createPracticeAgent } from '../../../src-main/setup/setup.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { readWake } from '../../../src-main/rails/demo/wake.ts';
import { callTool, say, scriptedRail, type ScriptStep } from '../../../src-main/rails/scripted.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { VERSION } from '../../../src-shared/product.ts';
import { forgetfulModel } from '../../support/learning.ts';
import * as stored from './contents.ts';

const destination = join(stored.STORED_DATA, VERSION);
if (existsSync(destination)) throw new Error(`${destination} is written once and never again.`);

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'toll-stored-')));
let model: Rail = createDemoBrain();
const rail = scriptedRail((request, { signal }) => model.invoke(request, signal), {
  usage: { input_tokens: 900, output_tokens: 80 },
});
const env = { TOLL_HARNESS_UPDATE_CHECK: 'off' };
const harness = new Harness({ home: join(folder, 'home'), env, railFor: () => rail });

async function watchUntil(agent: Agent, condition: () => unknown) {
  agent.start({ intervalSeconds: 0.02, scanIntervalSeconds: 0 });
  while (!condition()) await delay(20);
  await agent.stop();
}

async function learnRule(agent: Agent) {
  saveAgentConfig(agent.configPath, { learning: { enabled: true } });
  model = forgetfulModel({ proposes: { rule: stored.RULE, rationale: 'All at once failed.' } });
  await agent.goals.run(stored.GOALS.failed);
  await agent.learn();
  saveAgentConfig(agent.configPath, { learning: { enabled: false } });
}

async function workDeals(agent: Agent) {
  model = createDemoBrain();
  const { person } = await harness.machine.practice.bench();
  const agentId = agent.config().toll_bench.maker_id!;
  await person.actAsOwner({ type: 'confirm-company', agentId });
  await person.actAsOwner({ type: 'set-payout', agentId, ready: true });
  await agent.market.syncPayout();
  const post = (text: string) =>
    person.act({ type: 'post-want', want: { text, script: { delayMs: 0 } } });
  const { journal, inbox } = agent.store;

  const { id } = await post(stored.WANT);
  await watchUntil(agent, () => journal.read({ kinds: ['deal.receipt'] }).length);
  const deal = {
    ...findDeal(agent, id),
    disclosure: { words: true, contacts: false, files: true },
  };
  await exportDeal(agent, deal, join(folder, stored.PROOF_FILE));
  await exportDeal(agent, { ...deal, span: true }, join(folder, stored.SPAN_PROOF_FILE));
  for (const report of ['deal.html', 'span.html']) rmSync(join(folder, report));

  const brain = createDemoBrain();
  model = scriptedRail((request, { signal }) =>
    readWake(request).input.step ? say('I would rather muse.') : brain.invoke(request, signal),
  );
  await post('Name my boat');
  await watchUntil(agent, () => inbox.list().some(({ kind }) => kind === 'parked'));
}

async function workGoals(agent: Agent) {
  const run = (goal: string, ...script: ScriptStep[]) => {
    model = scriptedRail(script);
    return agent.goals.run(goal);
  };
  saveAgentConfig(agent.configPath, {
    memory: { enabled: true },
    learning: { enabled: true },
    runtime: { knowledge_namespace: 'travel' },
    controls: { tools: { 'files.write': 'ask' } },
  });
  await run(
    stored.GOALS.waiting,
    callTool('memory.save', stored.MEMORY),
    callTool('state.save', {
      checkpoint: stored.CHECKPOINT,
      persistent_knowledge: stored.KNOWLEDGE,
    }),
    callTool('human.request', { question: 'Which city?' }),
  );
  await run(stored.GOALS.approval, callTool('files.write', { path: 'list.txt', content: 'Socks' }));
  await run(
    stored.GOALS.suspended,
    { ...callTool('state.load'), text: 'Two ferries so far.' },
    new Failure('needs-owner', 'signed_out', 'Sign in again.'),
  );
}

async function setUpForAbsence() {
  const receiver = createServer((_, reply) => reply.end()).listen(0, '127.0.0.1');
  await once(receiver, 'listening');
  const alertAddress = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  harness.machine.state.set('secrets.provider', 'file');
  await addChannel(harness.machine, 'webhook', alertAddress);
  receiver.close();
  const { signIns } = harness;
  return { session: signIns.redeem(signIns.newLinkSecret(), 'A phone')!, alertAddress };
}

function deliveredFile({ dataDirectory }: Agent) {
  const objects = readdirSync(join(dataDirectory, 'objects'), {
    recursive: true,
    withFileTypes: true,
  });
  return objects.find((entry) => entry.isFile())!.name;
}

function forgetThisMachine() {
  const machine = new Sqlite(join(folder, 'home/machine.sqlite3'));
  machine
    .prepare('UPDATE agents SET config_path = replace(config_path, ?, ?)')
    .run(folder, stored.PLACE);
  machine.exec('VACUUM');
  machine.close();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const bytes = entry.isFile() ? readFileSync(path) : Buffer.alloc(0);
    for (const here of [folder, process.cwd(), process.execPath])
      if (bytes.includes(here)) throw new Error(`${path} names ${here}.`);
  }
}

const agent = await createPracticeAgent(harness, dirname(join(folder, stored.AGENT_FILE)), {
  mode: 'Supported',
  line: 'attention',
});
await agent.secrets.set(stored.SECRET.name, stored.SECRET.value);
await harness.setAllAgentsCap(stored.ALL_AGENTS_CAP);
await learnRule(agent);
await workDeals(agent);
await workGoals(agent);
await backUpAgent(agent, join(folder, stored.BACKUP_FILE), stored.PASSPHRASE);
const facts: stored.Facts = {
  writtenAt: Date.now(),
  head: agent.store.journal.head(),
  deliveredFile: deliveredFile(agent),
  away: await setUpForAbsence(),
};
writeFileSync(join(folder, 'facts.json'), `${JSON.stringify(facts)}\n`);
await harness.close();

forgetThisMachine();
cpSync(folder, destination, { recursive: true });
rmSync(folder, { recursive: true });
console.log(destination);
