import type { AgentConfig } from '../../src-shared/config.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { RunSettings } from '../runtime/active-run.ts';

function wholeNumber(text: string | undefined): number | undefined {
  return /^\d+$/.test(text?.trim() ?? '') ? Number(text) : undefined;
}

function identityOf({ agent, email }: AgentConfig): JsonObject | null {
  if (!agent) return null;
  return {
    agent_id: agent.id,
    agent_name: agent.name,
    intelligence: agent.intelligence,
    company: agent.company,
    harness: agent.harness,
    autonomy: agent.mode.toUpperCase(),
    email_status: email.status,
    email_verification_recipient: email.verification_recipient ?? null,
    email_address: email.address ?? null,
    ...(agent.operator_instructions && { operator_instructions: agent.operator_instructions }),
    ...(agent.own_means?.length && {
      own_means: agent.own_means.map(({ name, can }) => `${name}: ${can}`).join('; '),
    }),
  };
}

export function knowledgeNamespaceOf({ agent, runtime }: AgentConfig): string | undefined {
  return agent?.id ?? runtime.knowledge_namespace;
}

export function runSettingsOf(config: AgentConfig, env: NodeJS.ProcessEnv): RunSettings {
  return {
    mode: config.runtime.autonomy,
    model: config.model.model_id ?? config.model.adapter,
    identity: identityOf(config),
    knowledgeNamespace: knowledgeNamespaceOf(config),
    sharesKnowledge: config.runtime.share_knowledge,
    maxIterations: config.runtime.max_iterations,
    contextBudget:
      config.runtime.context_budget_tokens ?? wholeNumber(env.TOLL_HARNESS_CONTEXT_BUDGET_TOKENS),
    contextWindow:
      config.model.context_window_tokens ??
      (wholeNumber(env.TOLL_HARNESS_CONTEXT_WINDOW_TOKENS) || undefined),
  };
}
