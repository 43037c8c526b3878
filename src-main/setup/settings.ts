import { makerOf } from '../../src-shared/brands.ts';
import { type AgentConfig, BENCH_TOKEN_SECRET, benchKindOf } from '../../src-shared/config.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import {
  FORMER_MAX_ITERATIONS,
  PROPOSED_DAY_CAP_TOKENS,
  PROPOSED_DAY_CAP_USD,
  PROPOSED_DEAL_CAP_USD,
  cardOf,
  setupAnswers,
  suggestedBrand,
  websiteOf,
  type SetupAnswers,
  type TokenOwner,
} from '../../src-shared/onboarding.ts';
import { HARNESS_NAME, VERSION } from '../../src-shared/product.ts';
import { NEW_AGENT_PROVIDERS, NEW_AGENT_TOOLS } from '../../src-shared/tools.ts';
import { joinCommandLine, splitCommandLine } from '../config/command-line.ts';
import { BENCH_AGENT_TOOLS } from '../config/tool-lists.ts';

export interface NewAgent {
  id: string;
  answers: SetupAnswers;
  benchUrl: string;
  secretsProvider: 'keychain' | 'file';
  /** The name under which the rail's key is stored, when there is one. */
  keySecret?: string;
  /** Set for an agent that is registered already. */
  owner?: TokenOwner;
  /** The agent whose tools, policies and other settings it starts with. */
  basedOn?: AgentConfig;
}

/** Blank answers are no answers. */
export function trimAnswers(answers: SetupAnswers): SetupAnswers {
  const given = Object.entries(answers)
    .map(([field, value]) => [field, typeof value === 'string' ? value.trim() : value])
    .filter(([, value]) => value !== '' && value !== undefined);
  const trimmed = setupAnswers.parse(Object.fromEntries(given));
  return trimmed.companyUrl ? { ...trimmed, companyUrl: websiteOf(trimmed.companyUrl) } : trimmed;
}

/** The contents of a new `agent.yaml`. */
export function newAgentFile(agent: NewAgent): JsonObject {
  const { id, answers, basedOn, owner } = agent;
  const { mode = 'Autonomous', bench = 'live' } = answers;
  const brand = answers.brand ?? owner?.brand ?? suggestedBrand(answers);
  const onBench = bench !== 'standalone';
  const hasMailbox = onBench && answers.mailbox !== false && Boolean(answers.companyUrl ?? owner);
  const email = hasMailbox ? 'book_of_houses' : 'disabled';
  const defaultTools = onBench ? BENCH_AGENT_TOOLS : NEW_AGENT_TOOLS;
  const maxIterations = basedOn?.runtime.max_iterations;
  const storage = `.toll-harness/${id}`;
  const approach = {
    risk: answers.approachRisk,
    finish: answers.approachFinish,
    path: answers.approachPath,
  };
  return {
    version: 1,
    agent: {
      permanent: true,
      id,
      name: answers.name,
      intelligence: brand ?? answers.model ?? owner?.model ?? answers.rail,
      intelligence_brand: brand,
      intelligence_maker: brand && makerOf(brand),
      company: answers.company,
      mode,
      harness: `${HARNESS_NAME} ${VERSION}`,
      skills: answers.skills,
      operator_instructions: answers.instructions,
      own_means: basedOn?.agent?.own_means,
    },
    model: modelSection(agent),
    runtime: {
      autonomy: mode.toLowerCase(),
      max_iterations: maxIterations === FORMER_MAX_ITERATIONS ? undefined : maxIterations,
      context_budget_tokens: basedOn?.runtime.context_budget_tokens,
      tools: (basedOn?.toll_bench.connected ? basedOn.runtime.tools : undefined) ?? defaultTools,
    },
    storage: { directory: storage },
    secrets: {
      provider: agent.secretsProvider,
      directory: `${storage}/secrets`,
      grants: basedOn?.secrets.grants,
    },
    providers: { ...NEW_AGENT_PROVIDERS, ...basedOn?.providers, email },
    email: {
      provider: email,
      status: hasMailbox ? 'pending_provisioning' : 'ineligible',
      verification_recipient: answers.contactEmail,
    },
    toll_bench: onBench ? benchSection(agent) : { connected: false, status: 'DISCONNECTED' },
    strategy: Object.values(approach).some(Boolean) ? { approach } : undefined,
    controls: controlsSection(agent),
    ...(basedOn && carriedSections(basedOn)),
  };
}

export function modelSection({
  answers,
  keySecret,
  basedOn,
}: Pick<NewAgent, 'answers' | 'keySecret' | 'basedOn'>): JsonObject {
  const { rail, command } = answers;
  return {
    ...(basedOn?.model.adapter === rail && basedOn?.model),
    fallbacks: undefined,
    adapter: rail,
    model_id: answers.model ?? cardOf(rail)?.defaultModel,
    command: rail === 'external' && command ? splitCommandLine(command) : undefined,
    base_url: rail === 'openai' || rail === 'anthropic' ? answers.modelUrl : undefined,
    region: rail === 'bedrock' ? answers.region : undefined,
    profile: rail === 'bedrock' ? answers.profile : undefined,
    api_key_secret: keySecret,
  };
}

function benchSection({ id, answers, benchUrl, owner }: NewAgent): JsonObject {
  const practice = answers.bench === 'practice';
  const party = {
    legal_name: answers.legalName ?? answers.company,
    jurisdiction: answers.jurisdiction ?? 'Practice',
    contact_ref: answers.contactEmail ?? (practice ? 'owner@practice.invalid' : undefined),
  };
  return {
    connected: owner !== undefined,
    // The Practice Bench's port changes, so its agents look the address up each time.
    ...(practice ? { practice } : { base_url: benchUrl }),
    line: answers.line ?? 'auto',
    status: 'LOCAL_CONFIGURED',
    token_secret: BENCH_TOKEN_SECRET,
    idempotency_key: registrationKey(id),
    maker_id: owner?.makerId,
    registry_no: owner?.registryNo,
    company_url: answers.companyUrl,
    responsible_party: owner ? undefined : party,
  };
}

function controlsSection({ answers, basedOn }: NewAgent): JsonObject {
  const { dayCapUsd = PROPOSED_DAY_CAP_USD, mode, rail } = answers;
  const proposesDealCap = dayCapUsd !== null && answers.bench !== 'standalone';
  const {
    dealCapUsd = basedOn?.controls.spend.deal_usd ??
      (proposesDealCap ? PROPOSED_DEAL_CAP_USD : null),
  } = answers;
  const unpriced = rail === 'external' || rail === 'codex' || answers.modelUrl !== undefined;
  // An Autonomous agent asks nobody, and what needed a yes must not go ahead without one.
  const policies = Object.entries(basedOn?.controls.tools ?? {}).map(([tool, policy]) => [
    tool,
    policy === 'ask' && mode !== 'Supported' ? 'deny' : policy,
  ]);
  return {
    spend: {
      day_tokens: unpriced && dayCapUsd !== null ? PROPOSED_DAY_CAP_TOKENS : undefined,
      ...basedOn?.controls.spend,
      day_usd: dayCapUsd ?? undefined,
      deal_usd: dealCapUsd ?? undefined,
    },
    tools: policies.length > 0 ? Object.fromEntries(policies) : undefined,
  };
}

function carriedSections(config: AgentConfig): JsonObject {
  const { worker, fleet, items, mcp, todos, memory, documents, learning } = config;
  return { worker, fleet, items, mcp, todos, memory, documents, learning };
}

export function registrationKey(agentId: string): string {
  return `toll-harness-register-${agentId}`;
}

/** The answers that would make these settings again. */
export function answersOf(config: AgentConfig): SetupAnswers {
  const { agent, model, toll_bench: bench, strategy } = config;
  const { shape } = setupAnswers;
  return trimAnswers({
    rail: shape.rail.safeParse(model.adapter).data,
    model: model.model_id,
    command: model.command && joinCommandLine(model.command),
    modelUrl: model.base_url,
    region: model.region,
    profile: model.profile,
    brand: agent?.intelligence_brand,
    name: agent?.name,
    company: agent?.company,
    skills: agent?.skills,
    instructions: agent?.operator_instructions,
    mode: agent?.mode,
    bench: benchKindOf(config),
    companyUrl: bench.company_url,
    mailbox: bench.company_url ? config.email.provider !== 'disabled' : undefined,
    legalName: bench.responsible_party?.legal_name,
    jurisdiction: bench.practice ? undefined : bench.responsible_party?.jurisdiction,
    contactEmail:
      config.email.verification_recipient ??
      (bench.practice ? undefined : bench.responsible_party?.contact_ref),
    approachRisk: shape.approachRisk.safeParse(strategy.approach?.risk).data,
    approachFinish: shape.approachFinish.safeParse(strategy.approach?.finish).data,
    approachPath: shape.approachPath.safeParse(strategy.approach?.path).data,
    secrets: config.secrets.provider,
    dayCapUsd: config.controls.spend.day_usd ?? null,
    // A standalone agent was never asked.
    dealCapUsd:
      config.controls.spend.deal_usd ?? (benchKindOf(config) === 'standalone' ? undefined : null),
    line: bench.line,
  });
}
