import type { ToolCall, ToolDefinition } from '../../src-shared/model.ts';
import type { Capability } from './capability.ts';

/** The tools of one wake. Of two with one name, the first listed is the one on offer. */
export class Toolset {
  readonly definitions: readonly ToolDefinition[];
  readonly #byName = new Map<string, Capability>();

  constructor(tools: readonly Capability[]) {
    for (const tool of tools) if (!this.#byName.has(tool.name)) this.#byName.set(tool.name, tool);
    this.definitions = [...this.#byName.values()]
      .filter(({ unlisted }) => !unlisted)
      .map(({ name, version, description, inputSchema }) => ({
        name,
        version,
        description,
        input_schema: inputSchema,
      }));
  }

  find(name: string): Capability | undefined {
    return this.#byName.get(name) ?? [...this.#byName.values()].find((tool) => tool.claims?.(name));
  }

  /** The call as the journal may keep it. */
  logged(call: ToolCall): ToolCall {
    const tool = this.#byName.get(call.name);
    if (!tool?.loggedArguments) return call;
    try {
      return { ...call, arguments: tool.loggedArguments(call.arguments) };
    } catch {
      // Arguments too broken to summarise may still hold what the summary would have hidden.
      return { ...call, arguments: {} };
    }
  }
}
