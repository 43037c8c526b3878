import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { WantRound } from '../../src-shared/market.ts';
import type { DocumentEntry, McpServerTest } from '../../src-shared/tools.ts';
import { LocalBrowser } from '../capabilities/browser/local-browser.ts';
import { DocumentLibrary } from '../capabilities/documents/library.ts';
import { offeredTools } from '../capabilities/families.ts';
import { type McpServer, McpServers, testMcp } from '../capabilities/mcp/servers.ts';
import { type AddressGuard, createAddressGuard } from '../capabilities/network/address-guard.ts';
import { type SecretAccess, secretAccess } from '../capabilities/secret-access.ts';
import { DealBook } from '../market/index.ts';
import { modelsOf } from '../../src-shared/config.ts';
import type { Capability } from '../runtime/capability.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { discard } from '../system/discard.ts';

export { findBrowser, whyUnusable } from '../capabilities/browser/find-browser.ts';

export interface Toolbox {
  tools(): Promise<Capability[]>;
  /** Ends the browser and the MCP servers. They start again when they are next needed. */
  close(): Promise<void>;
}

// Settings and the agent's runs share one library, so that they take turns at indexing.
const libraries = new WeakMap<AgentCore['store'], DocumentLibrary>();

function libraryOf(core: AgentCore): DocumentLibrary {
  const library =
    libraries.get(core.store) ??
    new DocumentLibrary(join(core.dataDirectory, 'documents'), core.store.database);
  libraries.set(core.store, library);
  return library;
}

function secretAccessOf(core: AgentCore): SecretAccess {
  const config = core.config();
  const { secrets, toll_bench: bench } = config;
  return secretAccess({
    secrets: core.secrets,
    grants: secrets.grants,
    reserved: [
      bench.token_secret,
      ...modelsOf(config).flatMap((model) => model.api_key_secret ?? []),
    ],
    redactor: core.store.redactor,
  });
}

export function guardOf(core: AgentCore): AddressGuard {
  const { env, network } = core.machine;
  return createAddressGuard({ ...network, env, settings: () => core.config().network });
}

export function createToolbox(
  core: AgentCore,
  mailbox: () => Promise<EmailProvider | undefined>,
): Toolbox {
  const { directory, store, clock } = core;
  const { env } = core.machine;
  const guard = guardOf(core);
  // The data directory's `browser-profile` is the Python harness's, and is never written.
  const profileDirectory = join(core.dataDirectory, 'browser');
  const endedDeals = (): WantRound[] => new DealBook(store).over();
  const browser = new LocalBrowser({ profileDirectory, env, guard, endedDeals });
  const mcp = new McpServers({ directory, env, clock });
  const documents = libraryOf(core);
  const lasting = { directory, env, store, guard, browser, mcp, documents, mailbox };
  return {
    tools: () =>
      offeredTools({
        ...lasting,
        config: core.config(),
        secretStore: core.secrets,
        secrets: secretAccessOf(core),
        practiceUrl: () => core.machine.practice.url(),
        rail: () => core.rail(),
      }),
    async close() {
      await Promise.all([browser.close(), mcp.close(), documents.close()]);
    },
  };
}

/** Tries settings that need not be saved yet, and leaves nothing running. */
export async function testMcpServer(
  core: AgentCore,
  name: string,
  server: McpServer,
): Promise<McpServerTest> {
  const { directory, machine } = core;
  const options = { secrets: secretAccessOf(core), directory, env: machine.env };
  const test = await testMcp(name, server, options);
  const most = (await core.rail().catch(() => undefined))?.mostTools;
  if (!test.ok || !most) return test;
  const others = (await core.tools()).filter((tool) => !tool.name.startsWith(`mcp.${name}.`));
  if (others.length + test.tools.length <= most) return test;
  const warning = `Your model takes ${most} tools in all, and the agent has ${others.length} others, so some will be left out.`;
  return { ...test, warning };
}

export function listDocuments(core: AgentCore): Promise<DocumentEntry[]> {
  return libraryOf(core).list();
}

export function addDocument(core: AgentCore, file: string): Promise<DocumentEntry> {
  return libraryOf(core).add(file);
}

/** `name` must have no folder in it. */
export async function addDocumentBytes(
  core: AgentCore,
  name: string,
  bytes: Uint8Array,
): Promise<void> {
  const folder = await mkdtemp(join(core.dataDirectory, 'dropped-'));
  try {
    await writeFile(join(folder, name), bytes, { mode: 0o600 });
    await addDocument(core, join(folder, name));
  } finally {
    await discard(folder);
  }
}

export function removeDocument(core: AgentCore, name: string): Promise<void> {
  return libraryOf(core).remove(name);
}
