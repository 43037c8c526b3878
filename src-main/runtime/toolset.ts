import type { ToolCall, ToolDefinition } from '../../src-shared/model.ts';
import type { Capability } from './capability.ts';
import type { Inbox } from './storage.ts';

export const TOO_MANY_TOOLS = 'tool:too-many';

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

  /** The definitions that fit a rail's limit. MCP servers' go first, from the last, and the owner is told. */
  within(most: number | undefined, inbox: Inbox): readonly ToolDefinition[] {
    if (most === undefined) return this.definitions;
    const lent = this.definitions.filter(({ name }) => name.startsWith('mcp.'));
    const surplus = this.definitions.length - most;
    if (surplus <= 0) {
      if (lent.length > 0) inbox.clear(TOO_MANY_TOOLS);
      return this.definitions;
    }
    const leftOut = new Set(lent.slice(-surplus));
    const servers = new Set([...leftOut].map(({ name }) => name.split('.')[1]));
    if (leftOut.size > 0)
      inbox.raise({
        key: TOO_MANY_TOOLS,
        kind: 'tool',
        title: `Some tools of the MCP server ${[...servers].join(' and ')} are left out`,
        body: `The model takes ${most} tools in all. Switch off servers or tools that the agent does not need.`,
        needsOwner: false,
      });
    return this.definitions.filter((tool) => !leftOut.has(tool));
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
