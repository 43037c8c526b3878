export { findBrowser } from './browser/find-browser.ts';
export { type BrowserOptions, LocalBrowser } from './browser/local-browser.ts';
export { browserTools } from './browser/tools.ts';
export { DocumentLibrary } from './documents/library.ts';
export { documentTools } from './documents/tools.ts';
export { emailTools } from './email.ts';
export { fileTools } from './files/tools.ts';
export { type HttpOptions, httpTools } from './http.ts';
export { imageTools } from './image-generate.ts';
export { type McpOptions, type McpServer, McpServers, testMcp } from './mcp/servers.ts';
export { databaseMemory, type MemoryStore, memoryTools } from './memory.ts';
export {
  type AddressGuard,
  createAddressGuard,
  type GuardOptions,
} from './network/address-guard.ts';
export { shellTools } from './sandbox/tools.ts';
export { secretTools } from './secret.ts';
export { type SecretAccess, secretAccess } from './secret-access.ts';
export { todoTools } from './todo.ts';
export { type WebFetchOptions, webFetchTools } from './web-fetch.ts';
export { braveSearch, railSearch, type SearchBackend, webSearchTools } from './web-search.ts';
