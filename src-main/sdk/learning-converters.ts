// The rule tools for other agent loops. The caller brings the library, so none is a dependency.
import type { RuleToolset, RuleToolSpec } from '../../src-shared/learning.ts';

type Schema = RuleToolSpec['input_schema'];

export interface AnthropicRuleTools {
  /** For `messages.create`. */
  tools: RuleToolSpec[];
  /** The `tool_result` block for a `tool_use` block whose name starts with `harness_`. */
  answer(use: { id: string; name: string; input: unknown }): {
    type: 'tool_result';
    tool_use_id: string;
    content: string;
    is_error: boolean;
  };
}

export function toAnthropicTools(toolset: RuleToolset): AnthropicRuleTools {
  return {
    tools: toolset.specs(),
    answer({ id, name, input }) {
      const result = toolset.call(name, input);
      return {
        type: 'tool_result',
        tool_use_id: id,
        content: JSON.stringify(result),
        is_error: !result.ok,
      };
    },
  };
}

export interface OpenAIAgentsToolOptions {
  name: string;
  description: string;
  parameters: Schema & { additionalProperties: true };
  strict: false;
  execute(args: unknown): string;
  errorFunction(context: unknown, error: unknown): string;
}

/** `tool` is the function of that name in `@openai/agents`. */
export function toOpenAIAgentsTools<Tool>(
  toolset: RuleToolset,
  tool: (options: OpenAIAgentsToolOptions) => Tool,
): Tool[] {
  return toolset.specs().map(({ name, description, input_schema }) =>
    tool({
      name,
      description,
      parameters: { ...input_schema, additionalProperties: true },
      strict: false,
      execute: (args) => JSON.stringify(toolset.call(name, args)),
      errorFunction: () =>
        JSON.stringify({ ok: false, error: 'the arguments could not be read as JSON' }),
    }),
  );
}

export interface LangChainToolFields {
  name: string;
  description: string;
  schema: { type: 'object'; properties: Record<string, { description: string }> };
  func(args: unknown): Promise<string>;
}

/** `Tool` is `DynamicStructuredTool` of `@langchain/core/tools`. */
export function toLangChainTools<Made>(
  toolset: RuleToolset,
  Tool: new (fields: LangChainToolFields) => Made,
): Made[] {
  return toolset.specs().map(({ name, description, input_schema }) => {
    // LangChain throws on arguments that break a schema, so this one only describes them.
    const described = Object.entries(input_schema.properties).map(
      ([key, { type, description }]) => {
        const need = input_schema.required.includes(key) ? 'Required' : 'Optional';
        return [key, { description: `${need} ${type}. ${description}` }] as const;
      },
    );
    return new Tool({
      name,
      description,
      schema: { type: 'object', properties: Object.fromEntries(described) },
      func: (args) => Promise.resolve(JSON.stringify(toolset.call(name, args))),
    });
  });
}
