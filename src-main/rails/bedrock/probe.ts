// Finds out which makers' models an AWS account can really call. The calls are tiny, but billed.
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { Failure } from '../../../src-shared/failure.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import type { ModelReply } from '../../runtime/rail.ts';
import { GREETING_CHECK, TOOL_CHECK } from '../prompts/checks.ts';
import type { RailContext } from '../rail-context.ts';
import { callAws } from './aws.ts';
import { type BedrockModel, listBedrockModels } from './catalog.ts';
import { createBedrockRail } from './index.ts';

export interface ProbeOptions {
  maxProviders: number;
  attemptsPerProvider: number;
  /** Words that move a maker or a model to the front. */
  prefer: string[];
  signal: AbortSignal;
  onRow?: (row: ProbeRow) => void;
}

export interface ProbeRow {
  intelligence: string;
  provider: string;
  identifier: string | null;
  invocation_successful: boolean;
  tool_use_supported: boolean;
  error: string | null;
}

export interface ProbeReport {
  identity: {
    arn: string | null;
    account: string | null;
    credential_method: string;
    region: string;
  };
  results: ProbeRow[];
}

const FAMILIES: [intelligence: string, id: RegExp][] = [
  ['Claude', /^anthropic\./],
  ['GPT', /^openai\./],
  ['Grok', /^xai\./],
  ['Mistral', /^mistral\./],
  ['DeepSeek', /^deepseek\./],
  ['Kimi', /^moonshot/],
  ['Qwen', /^qwen\./],
  ['Llama', /^meta\./],
  ['Nova', /^amazon\.nova/],
  ['GLM', /^zai\./],
];
const CAPABLE = /sonnet|large|pro|max|instruct|nova-2/;
const UNANSWERED = { identifier: null, invocation_successful: false, tool_use_supported: false };

function failureOnly(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}

async function identityOf(
  context: RailContext,
  signal: AbortSignal,
): Promise<ProbeReport['identity']> {
  const { region, profile = context.env.AWS_PROFILE } = context.settings;
  if (context.env.AWS_BEARER_TOKEN_BEDROCK)
    return { arn: null, account: null, credential_method: 'api-key', region };
  const { Arn = null, Account = null } = await callAws(
    context,
    STSClient,
    signal,
    (client, options) => client.send(new GetCallerIdentityCommand(), options),
  );
  const unnamed = context.env.AWS_ACCESS_KEY_ID ? 'env' : 'default-chain';
  return { arn: Arn, account: Account, credential_method: profile ? 'profile' : unnamed, region };
}

/** The models by intelligence, each list and the lists themselves with the likeliest first. */
function rankedGroups(models: BedrockModel[], prefer: string[]): [string, BedrockModel[]][] {
  const familyOf = ({ modelId, provider }: BedrockModel): string =>
    FAMILIES.find(([, id]) => id.test(modelId))?.[0] ?? provider;
  const preferred = (model: BedrockModel): boolean =>
    prefer.some((word) =>
      `${familyOf(model)} ${model.modelId}`.toLowerCase().includes(word.toLowerCase()),
    );
  const score = (model: BedrockModel): number =>
    Number(model.suitable) * 4 + Number(preferred(model)) * 2 + Number(CAPABLE.test(model.modelId));
  const groups = new Map<string, BedrockModel[]>(FAMILIES.map(([name]) => [name, []]));
  for (const model of models.toSorted((a, b) => score(b) - score(a)))
    groups.set(familyOf(model), [...(groups.get(familyOf(model)) ?? []), model]);
  return [...groups]
    .filter(([, group]) => group.some(({ suitable }) => suitable))
    .sort(([, a], [, b]) => Number(b.some(preferred)) - Number(a.some(preferred)));
}

async function probeGroup(
  context: RailContext,
  [intelligence, models]: [string, BedrockModel[]],
  { attemptsPerProvider, signal }: ProbeOptions,
): Promise<ProbeRow> {
  const call = (id: string, request: ModelRequest, cap: number): Promise<ModelReply | Failure> =>
    createBedrockRail({
      ...context,
      settings: { ...context.settings, model_id: id, max_tokens: cap },
    })
      .invoke(request, signal)
      .catch(failureOnly);
  const maker = { intelligence, provider: models[0]?.provider ?? intelligence };
  let row: ProbeRow = { ...maker, ...UNANSWERED, error: 'No model can be called on demand.' };
  const candidates = models.flatMap(({ identifiers }) => identifiers);
  for (const identifier of candidates.slice(0, attemptsPerProvider)) {
    const greeting = await call(identifier, GREETING_CHECK, 8);
    if (greeting instanceof Failure) {
      row = { ...row, identifier, error: greeting.message };
      continue;
    }
    const withTool = await call(identifier, TOOL_CHECK, 64);
    const failed = withTool instanceof Failure;
    return {
      ...maker,
      identifier,
      invocation_successful: true,
      tool_use_supported: !failed && withTool.toolCalls.length > 0,
      error: failed ? withTool.message : null,
    };
  }
  return row;
}

export async function probeBedrock(
  context: RailContext,
  options: ProbeOptions,
): Promise<ProbeReport> {
  const identity = await identityOf(context, options.signal);
  const models = await listBedrockModels(context, options.signal).catch(failureOnly);
  if (models instanceof Failure) {
    const blocked = { intelligence: 'Discovery blocked', provider: 'AWS', ...UNANSWERED };
    return { identity, results: [{ ...blocked, error: models.message }] };
  }
  const results: ProbeRow[] = [];
  for (const group of rankedGroups(models, options.prefer).slice(0, options.maxProviders)) {
    const row = await probeGroup(context, group, options);
    options.onRow?.(row);
    results.push(row);
  }
  return { identity, results };
}
