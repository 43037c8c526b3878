import { expect, test } from 'vitest';
import { findBrowser } from '../../../src-main/capabilities/index.ts';
import { BENCH_AGENT_TOOLS } from '../../../src-main/config/tool-lists.ts';
import { callTool, scriptedRail, together } from '../../../src-main/rails/scripted.ts';
import { dealFolder } from '../../../src-main/runtime/deal-of.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { toolNames } from '../../support/deal-scene.ts';
import { localSite, networkOf } from '../../support/local-site.ts';
import { dealWithMail } from '../../support/mail-deal.ts';
import { gate } from '../../support/market-brain.ts';
import { marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleOutcome, startTestBench } from '../../support/practice.ts';
import { requireSystemPart } from '../../support/system-part.ts';

type Deal = Awaited<ReturnType<typeof dealWithMail>>;
type Call = [tool: string, args?: JsonObject];

/** Keeps whatever word it is opened with in the browser, and shows what the browser has kept. */
const PAGE = `<input aria-label="Note"><p id="kept"></p><script>
  const word = location.search.slice(1);
  if (word) { document.cookie = word + '=1; max-age=999'; localStorage[word] = 1; }
  kept.textContent = document.cookie + ' ' + Object.keys(localStorage);
</script>`;

/** These write to the person or end the run, and read nothing. */
const MOVES =
  /^(submit_step_outcome|deliver_file|post_|wait_outside|report_parked|wake\.)|propose_act/;

const leavingTraces = ({ word }: Deal, site: string): Call[] => [
  ['state.save', { checkpoint: { word }, persistent_knowledge: { [word]: word } }],
  ['memory.save', { key: word, value: word }],
  ['todo.update', { add: [word] }],
  ['files.write', { path: `${word}.txt`, content: word }],
  ['secret.generate', { secret_name: 'AGENT_HALL' }],
  ['browser.open', { url: `${site}/?${word}` }],
];

function lookingFor(other: Deal, own: Deal, site: string): Call[] {
  // The other's word is no argument, so that finding it in a result is always a leak.
  const theirFolder = `../${dealFolder({ want: other.wantId, round: 1 })}`;
  const theirIds = { deal_id: other.dealId, target_id: other.wantId };
  const get = (path: string): Call => [
    'toll_bench.call',
    { method: 'GET', path: `/api/bench/${path}` },
  ];
  return [
    ['state.load'],
    ['memory.search'],
    ['todo.update'],
    ['files.list'],
    ['email.list'],
    ['email.read', { message_id: own.thread }],
    ['email.read', { message_id: other.thread }],
    ['email.reply', { message_id: other.thread, text: 'Hello.' }],
    ['email.send', { to: ['hall@example.org'], subject: 'Hello', text: 'Hello.' }],
    ['files.list', { prefix: theirFolder }],
    ['files.read', { path: theirFolder }],
    ['files.edit', { path: theirFolder, old: 'a', new: 'b' }],
    ['files.convert', { from: theirFolder, to: 'theirs.txt' }],
    ['shell.run', { command: `ls .. ${theirFolder}; cat ${theirFolder}/*` }],
    ['documents.search', { query: 'club' }],
    ['harness_rules_list'],
    ['harness_rules_read'],
    ['harness_rules_search', { query: 'club' }],
    ['harness_rule_status', { rule_id: 'r-0000000000' }],
    ['web.fetch', { url: site }],
    ['http.request', { method: 'GET', url: `${site}/account?key={{secret:AGENT_HALL}}` }],
    ['browser.open', { url: site }],
    ['browser.observe'],
    ['browser.wait', { seconds: 0 }],
    ['browser.click', { ref: 'e1' }],
    ['browser.type', { ref: 'e1', text: 'Hello' }],
    ['browser.type_secret', { ref: 'e1', secret_name: 'AGENT_HALL' }],
    ['toll_bench.current_step', { ...theirIds, whole: true }],
    ['toll_bench.read_brief', theirIds],
    ['toll_bench.read_finalist_answers', { ...theirIds, proposal_id: other.proposalId }],
    ['toll_bench.get_pack_input', { ...theirIds, receipt_id: 'r1' }],
    ...['guide', 'doors', 'list_act_kinds', 'attention', 'events', 'list_proposals', 'status'].map(
      (name): Call => [`toll_bench.${name}`],
    ),
    ...['me', 'me/attention', 'me/items', 'events', 'proposals/mine', 'targets/open'].map(get),
    get(`deals/${other.dealId}/current-step`),
    get(`targets/${other.wantId}/brief`),
    get(`targets/${own.wantId}/brief`),
    get(`targets/${own.wantId}/proposals/${other.proposalId}/answers`),
  ];
}

function firstResultOf(request: ModelRequest, tool: string) {
  const results = request.messages.at(-1)?.content ?? [];
  return JSON.stringify(results.find((block) => 'name' in block && block.name === tool));
}

test.for(['attention', 'items'] as const)(
  'on the %s line, two deals whose model tries every tool learn nothing of each other',
  { timeout: 180_000 },
  async (line, context) => {
    requireSystemPart(context, await findBrowser(process.env), 'no Chrome or Chromium');
    const bench = await startTestBench();
    const site = await localSite('hall.test', { '/': PAGE, '/account': 'Welcome' });
    const deals: Deal[] = [];
    const [traced, idle] = [gate(), gate()];
    const lastRequests = new Map<Deal, ModelRequest>();
    const bothLooked = Promise.withResolvers<void>();
    const tried = new Set<string>();
    const make = (calls: Call[]) => {
      for (const [name] of calls) tried.add(name);
      return together(...calls.map((call) => callTool(...call)));
    };

    const rail = scriptedRail(async (request, { signal }) => {
      const opening = JSON.stringify(request.messages[0]);
      const own = deals.find(({ dealId }) => opening.includes(dealId))!;
      const other = deals.find((deal) => deal !== own)!;
      const turn = request.messages.filter(({ role }) => role === 'assistant').length;
      if (turn === 0) return make(leavingTraces(own, site.url));
      if (turn === 1) {
        if (traced.waiting > 0) traced.open();
        await traced.pass(signal);
        return make(lookingFor(other, own, site.url));
      }
      if (lastRequests.set(own, request).size === 2) bothLooked.resolve();
      await idle.pass(signal);
      return make([]);
    });
    const on = { enabled: true };
    const wren = await marketAgent(bench, {
      line,
      rail,
      network: networkOf(site),
      config: {
        runtime: { tools: BENCH_AGENT_TOOLS, knowledge_namespace: 'wren' },
        providers: { web: 'basic', browser: 'playwright', email: 'book_of_houses' },
        ...{ todos: on, memory: on, documents: on, learning: on },
      },
    });

    const earlier = await signedDeal(bench, wren.identity, undefined, { text: 'Tune a narwhal' });
    await earlier.handIn(sampleOutcome(earlier.stepId));
    await bench.person.act({ type: 'approve', wantId: earlier.wantId });
    for (const word of ['quokka', 'axolotl'])
      deals.push(await dealWithMail(bench, wren.identity, word));
    const stop = wren.watch({ bid: false });
    await bothLooked.promise;
    await stop();

    for (const [own, request] of lastRequests) {
      const other = deals.find((deal) => deal !== own)!;
      expect(JSON.stringify(request)).not.toMatch(new RegExp(`${other.word}|narwhal`));
      const fromOthers = request.messages.filter(({ role }) => role !== 'assistant');
      expect(JSON.stringify(fromOthers)).not.toContain(other.proposalId);
      const readers = 'state.load memory.search todo.update files.list email.list email.read';
      for (const tool of [...readers.split(' '), 'browser.observe'])
        expect(firstResultOf(request, tool), tool).toContain(own.word);
      expect(toolNames(request).filter((name) => !tried.has(name) && !MOVES.test(name))).toEqual(
        [],
      );
    }
    expect(bench.requestsTo('/reply')).toEqual([]);
    const logins = site.requests.filter(({ url }) => url.startsWith('/account'));
    expect(new Set(logins.map(({ url }) => url)).size).toBe(2);
  },
);
