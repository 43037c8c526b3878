import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { takeLeanPrompts } from '../../../src-main/core/former-prompts.ts';
import {
  answer,
  callTool,
  complete,
  type ScriptedReply,
  scriptedRail,
} from '../../../src-main/rails/scripted.ts';
import { dealFolder } from '../../../src-main/runtime/deal-of.ts';
import { sha256 } from '../../../src-main/runtime/event-hash.ts';
import { spokenTime, systemClock } from '../../../src-main/system/clock.ts';
import type { Line } from '../../../src-shared/market.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { testAgent } from '../../support/agent.ts';
import { FULL_TOOLS, resultsIn, toolNames } from '../../support/deal-scene.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import {
  samplePlan,
  sampleProposal,
  sampleStep,
  startTestBench,
  whoStep,
  type Wire,
} from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

interface Call {
  request: ModelRequest;
  text: string;
  input: Wire;
  task: string;
  /** The number of the step that it works on or answers about. */
  step: number | undefined;
  results: Wire[];
}

const steps = (count: number) =>
  ['Compare halls nearby', 'Choose a caterer', 'Write the booking sheet']
    .slice(0, count)
    .map((do_line) => sampleStep({ do_line }));

const EMAIL_STEP = sampleStep({ verb: 'emails', do_line: 'Email the hall' });

const times = (text: string, part: string) => text.split(part).length - 1;

/** An agent whose model is the demo brain but where `steer` replies, on its own home's bench. */
async function scene(line: Line, steer?: (call: Call) => ScriptedReply | undefined, more = {}) {
  const home = scratchFolder();
  const bench = await startTestBench({ directory: join(home, 'practice') });
  const calls: Call[] = [];
  const rail = steeredBrain((_prompt, _signal, request) => {
    const [block] = request.messages[0]?.content ?? [];
    const text = block?.type === 'text' ? block.text : '{}';
    const { input } = JSON.parse(text);
    const step = (input.step ?? input.context)?.current_step?.number;
    const task = input.task ?? input.kind;
    calls.push({ request, text, input, task, step, results: resultsIn(request) });
    return steer?.(calls.at(-1)!);
  });
  const config = {
    toll_bench: { practice: true },
    providers: { web: 'basic' },
    runtime: { tools: [...FULL_TOOLS, 'web.fetch'] },
    ...more,
  };
  const first = await marketAgent(bench, { line, rail, config, home });
  const state = {
    bench,
    calls,
    identity: first.identity,
    wren: { agent: first.agent, ...marketView(first.agent) },
    async restart() {
      await first.harness.close();
      const { agent } = await testAgent({ configPath: first.configPath, home, rail });
      state.wren = { agent, ...marketView(agent) };
    },
    /** Works until the bench has had this many hand-ins, and gives the last call. */
    async untilHandIn(count: number) {
      await eventually(async () => {
        await state.wren.once({ bid: false });
        return bench.effectsOf('outcome.filed').length >= count;
      });
      return calls.at(-1)!;
    },
    folderOf: (want: string) =>
      state.wren.agent.store.artifacts.folder(dealFolder({ want, round: 1 })),
  };
  return state;
}

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a fact noted in step 1 and one said at selection are at hand in step 3, across a restart', async () => {
    const said = 'Großtante Åsa needs a ramp, and no stairs.';
    const play = await scene(line, ({ task, step, results }) => {
      const questions = [{ id: 'needs', title: 'Any needs?', format: 'short_answer' }];
      if (task.startsWith('proposal'))
        return answer(sampleProposal({ finalist_questions: questions }));
      if (task.startsWith('plan')) return answer(samplePlan(steps(3)));
      if (step !== 1 || results.length > 1) return undefined;
      if (results.length === 0) return callTool('web.fetch', { url: `${bench.url}/pages/granary` });
      const code = /GR-\d+/.exec(JSON.stringify(results));
      return callTool('files.write', { path: 'notes.md', content: `The hall's code is ${code}.` });
    });
    const { bench, calls } = play;
    const { id: wantId } = await bench.postWant({ details: 'It is for a seventieth birthday.' });
    const stop = play.wren.watch();
    const { proposals } = await bench.until(wantId, (want) => want.proposals.length);
    const proposalId = proposals[0]!.id;
    await bench.person.act({ type: 'select', wantId, proposalId, answers: { needs: said } });
    await bench.until(wantId, ({ status }) => status === 'plan-review');
    await bench.person.act({ type: 'accept-plan', wantId });
    await eventually(() => play.wren.events('deal.handed_in').length);
    await stop();
    await play.restart();
    await bench.person.act({ type: 'approve', wantId });
    await play.untilHandIn(2);
    await bench.person.act({ type: 'approve', wantId });
    const { step, text, input } = await play.untilHandIn(3);

    expect(step).toBe(3);
    expect(input.deal_so_far).toMatchObject({
      notes: "The hall's code is GR-5826.",
      folder: [{ path: 'notes.md' }],
      you_promised: { pitch: sampleProposal().pitch_body, price_cents: 0 },
      plan: { steps: { length: 3 } },
      deadline: spokenTime(Date.parse((await bench.person.want(wantId)).deal!.dueAt)),
    });
    expect(input.deal_so_far.history).toBeUndefined();
    const facts = ['GR-5826', said, 'seventieth birthday', 'Find me a piano tuner'];
    expect(facts.map((fact) => times(text, fact))).toEqual([1, 1, 1, 1]);
    expect(calls.find((call) => call.step === 1)?.text).toContain('Before your move or answer');
  });

  test('a message is in each prompt once, beside the hand-in and the file that went back', async () => {
    const play = await scene(line);
    const { bench, calls } = play;
    const { wantId } = await signedDeal(bench, play.identity, [sampleStep({ proof: 'file' })]);
    await play.untilHandIn(1);
    const message = 'Please stop messaging me about this.';
    const reason = 'The second page is upside down.';
    const before = calls.length;
    await bench.person.act({ type: 'message', wantId, text: message });
    await eventually(async () => {
      await play.wren.once({ bid: false });
      return play.wren.events('deal.message').length === 2;
    });
    const handIn = ({ input }: Call) =>
      input.deal_so_far.history.find((entry: Wire) => entry.you_handed_in).you_handed_in;
    const { step, files } = handIn(calls[before]!);
    const kept = readFileSync(join(play.folderOf(wantId), files[0].path));
    expect([step, sha256(kept)]).toEqual([1, play.wren.events('deal.file')[0]?.payload.sha256]);
    await bench.person.act({ type: 'send-back', wantId, reason });
    await play.untilHandIn(2);

    const [replying, redoing] = calls.slice(before) as [Call, Call];
    // The demo brain's reply quotes the message, but without its full stop.
    expect([times(replying.text, message), times(redoing.text, message)]).toEqual([1, 1]);
    expect(times(redoing.text, reason)).toBe(1);
    expect(handIn(redoing)).toMatchObject({ became: 'sent back', files });
  });

  test('an act and the outside reply to it are at hand in a later step', async () => {
    const { bench, calls, identity, wren } = await scene(line);
    const outsideReply = 'We hold the date if the deposit is in by 3 April.';
    const plan = [whoStep(), EMAIL_STEP, ...steps(1)];
    await signedDeal(bench, identity, plan, { script: { outsideReply } });
    wren.watch({ bid: false });
    await eventually(() => calls.some(({ step }) => step === 3));

    const { text } = calls.find(({ step }) => step === 3)!;
    expect(times(text, outsideReply)).toBe(1);
    expect(text).toContain('I am an AI agent helping someone');
  });

  test('after 100 long messages a short question gets its call, and no word is lost', async () => {
    const play = await scene(line, undefined, {
      runtime: { tools: FULL_TOOLS, context_budget_tokens: 32_000 },
    });
    const { bench, calls } = play;
    const { wantId } = await signedDeal(bench, play.identity);
    await play.untilHandIn(1);
    const writes = (text: string) => bench.person.act({ type: 'message', wantId, text });
    const answered = (count: number) =>
      eventually(async () => {
        await play.wren.once({ bid: false });
        const sent = play.wren
          .events('deal.message')
          .filter((each) => each.payload.who === 'agent');
        return sent.length >= count;
      });
    await writes('Never phone me.');
    await answered(1);
    const long = Array.from(
      { length: 100 },
      (_, n) => `Part ${n}: ${'piano '.repeat(600)}end ${n}.`,
    );
    for (const text of long) await writes(text);
    await answered(2);
    const flooded = calls.at(-1)!;
    await writes('Is Tuesday free?');
    await answered(3);
    const asked = calls.at(-1)!;

    for (const { text, request } of [flooded, asked]) {
      const file = /\.deal\/[\w.-]+\w/.exec(text)![0];
      const all = text + readFileSync(join(play.folderOf(wantId), file), 'utf8');
      expect(long.filter((each) => !all.includes(each))).toEqual([]);
      expect(text.length).toBeLessThan(60_000);
      expect(text).toContain(long.at(-1));
      expect(text).toContain('Never phone me.');
      expect(toolNames(request)).toContain('files.read');
    }
    expect(times(asked.text, 'Is Tuesday free?')).toBe(1);
  });

  test("the person's file arrives once, and a step's folder from before an upgrade is carried on", async () => {
    const play = await scene(line);
    const { bench } = play;
    const { wantId } = await signedDeal(bench, play.identity, steps(2));
    const file = { filename: 'guests.txt', contentBase64: btoa('Ada, Bo') };
    await bench.person.act({ type: 'attach', wantId, file });
    await play.untilHandIn(1);

    const { artifacts, database } = play.wren.agent.store;
    const former = artifacts.folder('step-1');
    database.transaction(() => database.run("UPDATE runs SET folder = 'step-1'"));
    rmSync(former, { recursive: true });
    renameSync(play.folderOf(wantId), former);
    writeFileSync(join(former, 'draft.md'), 'Half done.');
    await bench.person.act({ type: 'send-back', wantId, reason: 'Shorter, please.' });
    await play.untilHandIn(2);
    await bench.person.act({ type: 'approve', wantId });
    const { input, step } = await play.untilHandIn(3);

    expect(step).toBe(2);
    expect(input.files).toMatchObject([{ path: 'from_person/guests.txt' }]);
    expect(input.deal_so_far.folder).toEqual([{ path: 'draft.md', size: 10 }]);
    expect(bench.requestsTo('/materials/', 'GET')).toHaveLength(1);
  });

  test("a bid sees the agent's record in figures, and no earlier customer's words", async () => {
    const { bench, calls, wren } = await scene(line);
    await bench.postWant({ text: 'Find a tuner for Mrs Okonkwo', script: {} });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);
    await bench.postWant({ text: 'Find me a plumber' });
    await eventually(() => wren.events('deal.proposed').length === 2);

    const [first, second] = calls.filter(({ task }) => task.startsWith('proposal')) as [Call, Call];
    const { odds } = wren.events('deal.proposed')[0]!.payload;
    expect(first.input.your_record).toBeUndefined();
    expect(second.input.your_record).toMatchObject({
      proposals: 1,
      selected: 1,
      last_ended: {
        deals: 1,
        delivered: 1,
        by_stated_odds: [{ mean_odds: odds, deals: 1, delivered: 1 }],
        mean_model_cost_usd: 0,
        mean_model_calls: calls.indexOf(second),
      },
    });
    expect(JSON.stringify([second.input.your_record, second.input.deal_so_far])).not.toContain(
      'Okonkwo',
    );
  });

  test("an owner's own program keeps its prompt keys until the new tools are taken", async () => {
    const play = await scene(line, undefined, {
      model: { adapter: 'external', command: ['my-model'] },
    });
    const { bench } = play;
    const { wantId } = await signedDeal(bench, play.identity, steps(2));
    const own_words = 'It is an upright from 1920.';
    const read = { want: 'A tuner', own_words, budget_cents: null, timeline_days: null };
    const deal = { want: wantId, round: 1, source: 'harness' } as const;
    play.wren.agent.store.journal.append({ ...deal, kind: 'deal.want_read', payload: read });
    await bench.person.act({ type: 'message', wantId, text: 'Mornings only.' });
    const former = await play.untilHandIn(1);
    takeLeanPrompts(play.wren.agent.store.state);
    await bench.person.act({ type: 'approve', wantId });
    const lean = await play.untilHandIn(2);

    const keys = line === 'items' ? ['want_in_own_words'] : ['time_now', 'conversation'];
    expect(keys.filter((key) => key in former.input)).toEqual(keys);
    expect(keys.filter((key) => key in lean.input)).toEqual([]);
    expect([former, lean].map(({ text }) => times(text, 'Mornings only.'))).toEqual([1, 1]);
  });
});

test('a wake that runs into another day is told the new date, once', async () => {
  let now = new Date(2026, 2, 2, 23, 59).getTime();
  const later = () => ((now += 120_000), callTool('state.load'));
  const rail = scriptedRail([later, later, complete('Done.')]);
  const { agent } = await testAgent({ rail, clock: { ...systemClock, now: () => now } });
  await agent.goals.run('Wait up.');
  const told = JSON.stringify(rail.requests.at(-1)?.messages).match(/\w+day 2026[\d :-]+/g);
  expect(told).toEqual(['Monday 2026-03-02 23:59 ', 'Tuesday 2026-03-03 00:01 ']);
});

test('the time names the weekday, the date and the zone of the owner', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TZ', 'America/St_Johns');
  expect(spokenTime(Date.UTC(2026, 2, 2, 1, 5))).toBe(
    'Sunday 2026-03-01 21:35 America/St_Johns (UTC-03:30)',
  );
});
