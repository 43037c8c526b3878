import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { McpServerSettings } from '../../../src-shared/config.ts';
import { codeOf, InputError, messageOf } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { McpServerTest } from '../../../src-shared/tools.ts';
import type { Capability } from '../../runtime/capability.ts';
import { type Clock, systemClock } from '../../system/clock.ts';
import { untilAborted } from '../../system/abort.ts';
import type { ConnectOptions, McpConnection } from './connection.ts';
import { mcpToolName, SESSION_ENDED } from './names.ts';
import { toOutcome } from './result.ts';
import { logged } from '../../system/log.ts';

export type McpServer = Partial<McpServerSettings>;

export interface McpOptions extends ConnectOptions {
  clock?: Clock;
  /** Told why a server's tools are lost, and given undefined when it has started. */
  onStatus?(server: string, problem: string | undefined): void;
}

/** One try at having a server up. */
interface Attempt {
  settings: string;
  stop: AbortController;
  connection: Promise<McpConnection | undefined>;
  /** Bounds the wait for a server that has failed before, so that it holds up no run. */
  patience?: AbortSignal;
  failure?: { at: number; reason: string };
}

const RETRY_AFTER_MS = 60_000;
const RETRY_PATIENCE_MS = 5000;
const DESCRIPTION_CHARACTERS = 2000;
const DEFAULTS = { args: [], env: {}, headers: {}, enabled: true, trust_read_only: false };

async function connect(
  server: McpServer,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<McpConnection> {
  const { connectMcp } = await import('./connection.ts');
  return connectMcp({ ...DEFAULTS, ...server }, options, signal);
}

const describe = (tool: Tool): string =>
  (tool.description ?? tool.title ?? tool.name).slice(0, DESCRIPTION_CHARACTERS).toWellFormed();

/** Starts a server, lists its tools under the names that the model would see, and ends it. */
export async function testMcp(
  name: string,
  server: McpServer,
  options: ConnectOptions = {},
): Promise<McpServerTest> {
  try {
    const connection = await connect(server, options, new AbortController().signal);
    const listed = await connection.tools();
    await connection.close();
    const tools = listed.map((tool) => ({
      name: mcpToolName(name, tool.name),
      description: describe(tool),
    }));
    return { ok: true, tools };
  } catch (error) {
    return { ok: false, problem: messageOf(error) };
  }
}

/** Keeps a set of MCP servers running. One that fails costs only its own tools. */
export class McpServers {
  /** May be replaced. It applies to servers that start from then on. */
  options: McpOptions;
  private readonly attempts = new Map<string, Attempt>();
  private readonly endings = new Set<Promise<unknown>>();

  constructor(options: McpOptions = {}) {
    this.options = options;
  }

  /** The tools of exactly these servers: new ones are started, and dropped or changed ones ended. */
  async tools(servers: Record<string, McpServer>): Promise<Capability[]> {
    const wanted = new Map(Object.entries(servers).filter(([, it]) => it.enabled !== false));
    for (const [name, attempt] of this.attempts) {
      if (attempt.settings === JSON.stringify(wanted.get(name))) continue;
      this.attempts.delete(name);
      this.end(attempt);
    }
    const lists = await Promise.all([...wanted].map(([name, it]) => this.toolsOf(name, it)));
    return lists.flat();
  }

  /** Ends every server. The next `tools` starts them again. */
  async close(): Promise<void> {
    await this.tools({});
    await Promise.all(this.endings);
  }

  private now(): number {
    return (this.options.clock ?? systemClock).now();
  }

  private end(attempt: Attempt): void {
    if (attempt.stop.signal.aborted) return;
    attempt.stop.abort();
    const ending = attempt.connection
      .then((connection) => connection?.close())
      .catch(() => undefined)
      .finally(() => this.endings.delete(ending));
    this.endings.add(ending);
  }

  private fail(name: string, attempt: Attempt, reason: string): void {
    if (attempt.stop.signal.aborted) return;
    attempt.failure = { at: this.now(), reason };
    this.end(attempt);
    this.options.onStatus?.(name, reason);
  }

  private attemptFor(name: string, server: McpServer): Attempt {
    const last = this.attempts.get(name);
    if (last && (!last.failure || this.now() < last.failure.at + RETRY_AFTER_MS)) return last;
    const stop = new AbortController();
    const attempt: Attempt = {
      settings: JSON.stringify(server),
      stop,
      patience: last && AbortSignal.timeout(RETRY_PATIENCE_MS),
      connection: connect(server, this.options, stop.signal).then(
        (connection) => {
          attempt.patience = undefined;
          connection.ended
            .then((reason) => this.fail(name, attempt, reason))
            .catch(logged('Reporting that an MCP server ended'));
          if (!stop.signal.aborted) this.options.onStatus?.(name, undefined);
          return connection;
        },
        (error: unknown) => void this.fail(name, attempt, messageOf(error)),
      ),
    };
    this.attempts.set(name, attempt);
    return attempt;
  }

  private async connectionOf(attempt: Attempt): Promise<McpConnection | undefined> {
    const { connection, patience } = attempt;
    const ready = await (patience ? untilAborted(connection, patience) : connection).catch(
      () => undefined,
    );
    return attempt.stop.signal.aborted ? undefined : ready;
  }

  private async toolsOf(name: string, server: McpServer): Promise<Capability[]> {
    const connection = await this.connectionOf(this.attemptFor(name, server));
    return (await connection?.tools())?.map((tool) => this.capability(name, server, tool)) ?? [];
  }

  private async call(
    name: string,
    server: McpServer,
    ...call: [tool: string, args: JsonObject, signal: AbortSignal]
  ): Promise<CallToolResult> {
    const lost = (reason = 'It is not running.'): InputError =>
      new InputError('mcp-unavailable', `The MCP server ${name} is unavailable. ${reason}`);
    if (this.attempts.get(name)?.settings !== JSON.stringify(server)) throw lost();
    const attempt = this.attemptFor(name, server);
    const connection = await this.connectionOf(attempt);
    if (!connection) throw lost(attempt.failure?.reason);
    return connection.call(...call).catch((error: unknown) => {
      if (codeOf(error) === SESSION_ENDED) this.startAnew(name, server, attempt);
      if (call[2].aborted || error instanceof InputError) throw error;
      this.fail(name, attempt, messageOf(error));
      throw lost(`${messageOf(error)} Whether this call took effect is unknown.`);
    });
  }

  private startAnew(name: string, server: McpServer, attempt: Attempt): void {
    // Another call may have met the same ending first.
    if (this.attempts.get(name) !== attempt) return;
    this.attempts.delete(name);
    this.end(attempt);
    this.attemptFor(name, server);
  }

  private capability(name: string, server: McpServer, tool: Tool): Capability {
    const { $schema, ...schema } = tool.inputSchema;
    const onlyReads = server.trust_read_only && tool.annotations?.readOnlyHint;
    return {
      name: mcpToolName(name, tool.name),
      version: '1.0',
      description: describe(tool),
      inputSchema: { properties: {}, ...schema },
      reach: onlyReads ? 'read-only' : 'outside',
      execute: async (args, context) => {
        const call = (): Promise<CallToolResult> =>
          this.call(name, server, tool.name, args, context.signal);
        const result = await call().catch((error: unknown) => {
          if (codeOf(error) === SESSION_ENDED) return call();
          throw error;
        });
        return toOutcome(this.options.secrets?.scrub(result) ?? result, context);
      },
    };
  }
}
