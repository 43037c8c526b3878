import type { AgentConfig } from '../../src-shared/config.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import type { Rail } from '../runtime/rail.ts';
import type { SecretStore, Storage } from '../runtime/storage.ts';
import type { LocalBrowser } from './browser/local-browser.ts';
import type { DocumentLibrary } from './documents/library.ts';
import type { McpServers } from './mcp/servers.ts';
import type { AddressGuard } from './network/address-guard.ts';
import type { SecretAccess } from './secret-access.ts';

/** What an agent's tool families are made from, under its settings of the moment. */
export interface ToolKit {
  config: AgentConfig;
  /** The folder that holds `agent.yaml`. */
  directory: string;
  env: NodeJS.ProcessEnv;
  store: Storage;
  secretStore: SecretStore;
  secrets: SecretAccess;
  guard: AddressGuard;
  browser: LocalBrowser;
  mcp: McpServers;
  documents: DocumentLibrary;
  /** Starts the Practice Bench if it is not running. */
  practiceUrl: () => Promise<string>;
  rail(): Promise<Rail>;
  mailbox(): Promise<EmailProvider | undefined>;
}
