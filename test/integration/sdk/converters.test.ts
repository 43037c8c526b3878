import Anthropic from '@anthropic-ai/sdk';
import { type AIMessage, HumanMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { DynamicStructuredTool } from '@langchain/core/tools';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import {
  Agent,
  OpenAIChatCompletionsModel,
  Runner,
  setTracingDisabled,
  tool,
} from '@openai/agents';
import OpenAI from 'openai';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  toAnthropicTools,
  toLangChainTools,
  toOpenAIAgentsTools,
} from '../../../src-main/index.ts';
import { callTool, say, together } from '../../../src-main/rails/scripted.ts';
import { testAgent } from '../../support/agent.ts';
import { forgetfulModel, GOOD_RULE, LEARNING_ON } from '../../support/learning.ts';
import { startStandInModel } from '../../support/stand-in-model.ts';

const GOOD_CALL = { name: 'harness_rules_search', args: { query: 'research link', limit: 900 } };
const BAD_CALL = { name: 'harness_rule_status', args: { rule_id: 7 } };
const ANSWERS = [{ ok: true, rules: [{ snippet: GOOD_RULE.rule }] }, { ok: false }];

async function toolsetWithARule() {
  const { agent } = await testAgent({
    rail: forgetfulModel({ proposes: GOOD_RULE }),
    config: LEARNING_ON,
  });
  await agent.goals.run('A hard one');
  await agent.learn();
  return agent.ruleTools();
}

async function standIn() {
  const calls = [GOOD_CALL, BAD_CALL].map(({ name, args }) => callTool(name, args));
  const model = await startStandInModel([together(...calls), say('Noted.')]);
  onTestFinished(() => model.close());
  return model;
}

test('the Anthropic SDK offers the tools and carries their answers back', async () => {
  const [{ tools, answer }, model] = [toAnthropicTools(await toolsetWithARule()), await standIn()];
  const client = new Anthropic({ apiKey: 'dummy', baseURL: model.url, maxRetries: 0 });
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: 'Write a proposal.' }];
  const ask = () =>
    client.messages.create({ model: 'claude-opus-4-8', max_tokens: 100, tools, messages });
  const { content } = await ask();
  const results = content.filter((block) => block.type === 'tool_use').map(answer);
  messages.push({ role: 'assistant', content }, { role: 'user', content: results });
  await ask();

  const { body } = model.requests[1]!;
  expect(body.tools).toHaveLength(4);
  expect(
    body.messages[2].content.map((block: { content: string }) => JSON.parse(block.content)),
  ).toMatchObject(ANSWERS);
  expect(results.map(({ is_error }) => is_error)).toEqual([false, true]);
});

test('an OpenAI Agents run calls the tools', async () => {
  setTracingDisabled(true);
  const [tools, model] = [toOpenAIAgentsTools(await toolsetWithARule(), tool), await standIn()];
  const client = new OpenAI({ apiKey: 'dummy', baseURL: `${model.url}/v1`, maxRetries: 0 });
  const agent = new Agent({
    name: 'bidder',
    tools,
    model: new OpenAIChatCompletionsModel(client, 'stand-in'),
  });
  const { finalOutput } = await new Runner({ tracingDisabled: true }).run(
    agent,
    'Write a proposal.',
  );

  const { body } = model.requests[1]!;
  expect([finalOutput, body.tools.length]).toEqual(['Noted.', 4]);
  expect(
    body.messages.slice(-2).map((message: { content: string }) => JSON.parse(message.content)),
  ).toMatchObject(ANSWERS);
});

test('a LangChain model calls the tools, and bad arguments do not throw', async () => {
  vi.stubEnv('LANGSMITH_TRACING', 'false').stubEnv('LANGCHAIN_TRACING_V2', 'false');
  onTestFinished(() => void vi.unstubAllEnvs());
  const tools = toLangChainTools(await toolsetWithARule(), DynamicStructuredTool);
  const model = fakeModel().respondWithTools([GOOD_CALL, BAD_CALL]).bindTools(tools);
  const reply = (await model.invoke([new HumanMessage('Write a proposal.')])) as AIMessage;
  const answers = await Promise.all(
    reply.tool_calls!.map((call) => tools.find(({ name }) => name === call.name)!.invoke(call)),
  );

  expect(answers.map(({ content }) => JSON.parse(content))).toMatchObject(ANSWERS);
  expect(convertToOpenAITool(tools[2]!).function.parameters).toHaveProperty('properties.query');
});
