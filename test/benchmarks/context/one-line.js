// Works the practice wants on one line with one build of the SDK, and counts what its model is sent.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../../../scripts/toolchain/shell.js';
import { BENCH_AGENT_TOOLS } from '../../../src-main/config/tool-lists.ts';
import { exerciseWant } from '../../../src-main/practice/exercises/catalog.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { EXERCISE_NAMES } from '../../../src-shared/practice.ts';
import { ADDED_TOOLS, NEW_AGENT_PROVIDERS } from '../../../src-shared/tools.ts';
import { writeAgentFile } from '../support/agent-file.js';
import { register, serveBench } from '../support/practice.js';
import { until } from '../support/sampling.js';
import { startLibrary } from './library.js';
import { isStep, newTextPercent, promptText, tokensOf } from './prompts.js';

const { sdk, isEarlier, line, wants, researchCalls, longCalls, windowTokens } = JSON.parse(
  process.argv[2],
);
const { callTool, Harness, scriptedRail } = await import(pathToFileURL(sdk).href);
const library = await startLibrary();
const brain = createDemoBrain();
const known = BENCH_AGENT_TOOLS.filter((name) => !isEarlier || !ADDED_TOOLS.includes(name));

/** Runs a new agent with every tool that setup gives, on a bench of its own, while `work` lasts. */
async function withAgent(name, script, sections, work) {
  const env = { ...process.env, TOLL_HARNESS_HOME: join(process.env.TOLL_HARNESS_HOME, name) };
  const bench = await serveBench(env);
  const unused = () => Promise.reject(new Error('The benchmark only lists this tool.'));
  const rail = Object.assign(scriptedRail(script), { search: unused, generateImage: unused });
  const harness = new Harness({ env, railFor: () => rail, network: { allow: [library.host] } });
  const agent = await harness.add(
    writeAgentFile(join(env.TOLL_HARNESS_HOME, 'agent'), {
      // Any program will do as the browser, whose tools are listed and never called.
      providers: {
        ...NEW_AGENT_PROVIDERS,
        email: 'book_of_houses',
        browser_path: process.execPath,
      },
      toll_bench: { connected: true, base_url: bench.url, line },
      ...sections,
      runtime: { tools: known, ...sections.runtime },
    }),
  );
  await agent.secrets.set(BENCH_TOKEN_SECRET, (await register(bench, name)).token);
  agent.start({ intervalSeconds: 0.05, scanIntervalSeconds: 0.1 });
  const post = (want) =>
    bench.person.act({ type: 'post-want', want: { ...want, script: { ignoreChecks: true } } });
  try {
    return await work({ agent, bench, post });
  } finally {
    await harness.close();
    await bench.close();
  }
}

async function largestToolList() {
  const samples = JSON.parse(readFileSync(join(root, 'assets', 'practice-wants.json'), 'utf8'));
  const all = [...samples, ...EXERCISE_NAMES.map(exerciseWant)];
  let largest = [];
  const script = (request, { signal }) => {
    if (isStep(request) && JSON.stringify(request.tools).length > JSON.stringify(largest).length)
      largest = request.tools;
    return brain.invoke(request, signal);
  };
  await withAgent('lists', script, {}, async ({ bench, post }) => {
    for (const want of all.slice(0, wants ?? undefined)) {
      const { id } = await post(want);
      const isOver = async () => (await bench.person.want(id)).status === 'delivered';
      await until(`"${want.text}"`, isOver, { everyMs: 50, seconds: 120 });
    }
  });
  return largest;
}

/** The prompts of the research want's first step, in which every call but the last reads a page. */
async function researchPrompts(calls, sections) {
  const prompts = [];
  const script = (request, { signal }) => {
    if (!isStep(request)) return brain.invoke(request, signal);
    if (prompts.length < calls) prompts.push(promptText(request));
    return callTool('web.fetch', { url: `${library.url}/${prompts.length}` });
  };
  await withAgent(`research-${calls}`, script, sections, async ({ agent, post }) => {
    await post(exerciseWant('research'));
    const hasEnded = () =>
      agent.store.runs.list({ statuses: ['failed', 'limit_reached'] }).length > 0;
    const isOver = () => prompts.length >= calls || hasEnded();
    await until('the research step', isOver, { everyMs: 5, seconds: 600 });
  });
  return prompts;
}

const tools = await largestToolList();
const research = await researchPrompts(researchCalls, { runtime: { max_iterations: 100 } });
const long = await researchPrompts(longCalls, {
  model: { adapter: 'demo', context_window_tokens: windowTokens },
  runtime: { max_iterations: longCalls },
});
library.close();
process.send(
  {
    schema_characters: JSON.stringify(tools).length,
    tools: Object.fromEntries(tools.map((tool) => [tool.name, JSON.stringify(tool).length])),
    new_text_percent: newTextPercent(research),
    largest_prompt_tokens: Math.max(...long.map(tokensOf)),
    calls_not_made: longCalls - long.length,
  },
  () => process.disconnect(),
);
