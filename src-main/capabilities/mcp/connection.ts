import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolResult,
  ErrorCode,
  McpError,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { McpServerSettings } from '../../../src-shared/config.ts';
import { codeOf, InputError, messageOf } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { networkCause } from '../../../src-shared/network-cause.ts';
import { findProgram } from '../../system/child-process.ts';
import { bareEnvironment } from '../bare-environment.ts';
import { replacePlaceholders, resolvePlaceholders, type SecretAccess } from '../secret-access.ts';
import { untilAborted } from '../../system/abort.ts';
import { logged } from '../../system/log.ts';
import { fetchThrough } from '../../system/network/fetch.ts';
import { proxyVariables } from '../../system/network/proxy.ts';
import { SESSION_ENDED } from './names.ts';
import { ProcessTransport } from './process-transport.ts';

export interface ConnectOptions {
  /** Fills `{{secret:NAME}}` in `env` and `headers`. */
  secrets?: SecretAccess;
  /** Where commands run. */
  directory?: string;
  env?: NodeJS.ProcessEnv;
  startTimeoutMs?: number;
  /** How long a call may go without an answer or any progress. */
  callTimeoutMs?: number;
}

export interface McpConnection {
  /** Follows the server's changes. */
  tools(): Promise<Tool[]>;
  /** An `InputError` concerns only this call; any other error means that the server is lost. */
  call(tool: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
  /** Resolves, with the reason, once the server is gone for whatever cause. */
  ended: Promise<string>;
  close(): Promise<void>;
}

const START_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 60_000;
const LONGEST_CALL_MS = 15 * 60_000;
const GOODBYE_MS = 2000;
const REASON_CHARACTERS = 300;

async function withSecrets(
  settings: Record<string, string>,
  secrets: SecretAccess | undefined,
): Promise<Record<string, string>> {
  const values = await resolvePlaceholders(Object.values(settings), (name) => {
    if (secrets) return secrets.forOwner(name);
    throw new InputError('unknown-secret', `There is no secret store to take ${name} from.`);
  });
  return Object.fromEntries(
    Object.entries(settings).map(([key, text]) => [
      key,
      replacePlaceholders(text, (name) => values.get(name) ?? ''),
    ]),
  );
}

async function transportFor(
  server: McpServerSettings,
  options: ConnectOptions,
): Promise<Transport> {
  const { secrets, directory = process.cwd(), env = process.env } = options;
  if (server.command) {
    const program = await findProgram(server.command, bareEnvironment(env), directory);
    if (!program) throw new InputError('no-program', `${server.command} was not found.`);
    const own = await withSecrets(server.env, secrets);
    const childEnv = { ...program.env, ...(await proxyVariables(env)), ...own };
    return new ProcessTransport({ file: program.file, env: childEnv }, server.args, directory);
  }
  const url = URL.parse(server.url ?? '');
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('bad-server', 'It needs a command, or an http:// or https:// URL.');
  return new StreamableHTTPClientTransport(url, {
    requestInit: { headers: await withSecrets(server.headers, secrets) },
    // A redirect would take the headers, and the secrets in them, wherever it points.
    fetch: (target, init) => fetchThrough(env)(target, { ...init, redirect: 'manual' }),
  });
}

async function listTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, Tool>();
  let cursor: string | undefined;
  do {
    const page = await client.listTools(cursor ? { cursor } : {});
    for (const tool of page.tools) tools.set(tool.name, tool);
    cursor = page.nextCursor;
  } while (cursor && !signal.aborted);
  return [...tools.values()].filter((tool) => tool.execution?.taskSupport !== 'required');
}

const hasCode = (error: unknown, code: number): boolean =>
  error instanceof McpError && error.code === code;

function stopReason(transport: Transport | undefined): string {
  const lines = transport instanceof ProcessTransport ? transport.stderr.trim().split('\n') : [];
  const said = lines.findLast((line) => /^\s*\w*error\b/i.test(line)) ?? lines.at(-1);
  return said ? `It stopped. Its last words: ${said.trim()}` : 'It stopped.';
}

function failureReason(error: unknown, transport: Transport | undefined): string {
  if (hasCode(error, ErrorCode.ConnectionClosed)) return stopReason(transport);
  const networkCode = codeOf(error instanceof Error ? error.cause : undefined);
  if (networkCode) return `It could not be reached: ${networkCause(error)}.`;
  const status = error instanceof Error && 'code' in error ? error.code : undefined;
  if (status === 401 || status === 403) return `It refused the credentials (status ${status}).`;
  return messageOf(error);
}

/** Starts or reaches a server and lists its tools. On failure nothing is left running. */
export async function connectMcp(
  server: McpServerSettings,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<McpConnection> {
  const { startTimeoutMs = START_TIMEOUT_MS, callTimeoutMs = CALL_TIMEOUT_MS } = options;
  const tidy = (reason: string): string =>
    (options.secrets?.scrub(reason) ?? reason).replace(/\s+/g, ' ').slice(0, REASON_CHARACTERS);
  const client = new Client({ name: 'toll-harness-desktop', version: '1' });
  const deadline = AbortSignal.timeout(startTimeoutMs);
  const starting = AbortSignal.any([signal, deadline]);
  let transport: Transport | undefined;
  const ended = new Promise<string>((resolve) => {
    client.onclose = () => resolve(tidy(stopReason(transport)));
  });

  async function close(): Promise<void> {
    if (transport instanceof StreamableHTTPClientTransport) {
      const patience = AbortSignal.timeout(GOODBYE_MS);
      await untilAborted(transport.terminateSession(), patience).catch(() => undefined);
    }
    await transport?.close();
  }

  async function call(
    name: string,
    args: JsonObject,
    cancel: AbortSignal,
  ): Promise<CallToolResult> {
    try {
      return (await client.callTool({ name, arguments: args }, undefined, {
        // The SDK never takes its listener off, and the run's signal outlives the call.
        signal: AbortSignal.any([cancel]),
        timeout: callTimeoutMs,
        maxTotalTimeout: LONGEST_CALL_MS,
        resetTimeoutOnProgress: true,
        onprogress: () => undefined,
      })) as CallToolResult;
    } catch (error) {
      cancel.throwIfAborted();
      if (error instanceof StreamableHTTPError && error.code === 404 && transport?.sessionId)
        throw new InputError(SESSION_ENDED, 'The server has ended the session.');
      if (hasCode(error, ErrorCode.RequestTimeout))
        throw new Error(`It did not answer ${name} within ${callTimeoutMs / 1000} s.`, {
          cause: error,
        });
      const reason = tidy(failureReason(error, transport));
      const isRefusal = error instanceof McpError && !hasCode(error, ErrorCode.ConnectionClosed);
      throw isRefusal ? new InputError('mcp-refused', reason) : new Error(reason);
    }
  }

  async function listAgain(before: Tool[]): Promise<Tool[]> {
    const limit = AbortSignal.timeout(startTimeoutMs);
    return untilAborted(listTools(client, limit), limit).catch((error: unknown) => {
      logged('Listing the tools of an MCP server again')(error);
      return before;
    });
  }

  try {
    transport = await untilAborted(transportFor(server, options), starting);
    await untilAborted(client.connect(transport), starting);
    let listing = untilAborted(listTools(client, starting), starting);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      listing = listing.then(listAgain, () => []);
    });
    await listing;
    return { tools: () => listing, call, ended, close };
  } catch (error) {
    const reason = deadline.aborted
      ? `It did not answer within ${startTimeoutMs / 1000} s of starting.`
      : failureReason(error, transport);
    await close();
    throw new Error(tidy(reason), { cause: error });
  }
}
