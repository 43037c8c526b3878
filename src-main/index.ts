import './sdk/require-new-node.ts';

// Agents made in code
export type { AgentOptions, AgentResult } from './sdk/agent-options.ts';
export {
  type AgentRunOptions,
  type AgentToolOptions,
  defineAgent,
  type DefinedAgent,
  type RunStream,
} from './sdk/define-agent.ts';
export { defineTool, type ToolOptions } from './sdk/define-tool.ts';
export { openRail, type RailSettings } from './sdk/open-rail.ts';
export {
  answer,
  callTool,
  complete,
  say,
  type ScriptedRail,
  scriptedRail,
  type ScriptedReply,
  type ScriptStep,
  together,
} from './rails/scripted.ts';
export {
  callCycles,
  defaultPolicies,
  type Emit,
  errorStreaks,
  type Finding,
  inspectTrace,
  livePolicies,
  type Policy,
  readTrace,
  type RecordedRun,
  type RecordOptions,
  recordRun,
  repeatedCalls,
  type RuntimeAdapter,
  strandsAdapter,
  type StrandsAgent,
  type TraceEvent,
  type TraceEventType,
  type TraceReport,
  type TraceSummary,
  type WatchedEvent,
  type Watcher,
} from './audit/traces/index.ts';
export {
  type AddressGuard,
  braveSearch,
  type BrowserOptions,
  browserTools,
  createAddressGuard,
  databaseMemory,
  DocumentLibrary,
  documentTools,
  emailTools,
  fileTools,
  type HttpOptions,
  httpTools,
  imageTools,
  LocalBrowser,
  type McpOptions,
  type McpServer,
  McpServers,
  type MemoryStore,
  memoryTools,
  railSearch,
  type SearchBackend,
  type SecretAccess,
  secretAccess,
  secretTools,
  shellTools,
  todoTools,
  type WebFetchOptions,
  webFetchTools,
  webSearchTools,
} from './capabilities/index.ts';
export * from './controls/index.ts';

// Agents with an `agent.yaml`, as the app and the CLI run them
export type { Agent } from './host/agent.ts';
export { Harness, type HarnessOptions } from './host/harness.ts';
export type { AgentEntry, AgentSummary } from '../src-shared/agent.ts';
export type { CycleReport, MarketOverview, WatchOptions } from '../src-shared/market.ts';

// Learned rules, in another agent loop
export {
  toAnthropicTools,
  toLangChainTools,
  toOpenAIAgentsTools,
} from './sdk/learning-converters.ts';
export type { RuleToolResult, RuleToolset, RuleToolSpec } from '../src-shared/learning.ts';

// Contracts
export { type Bench, BenchRefusal, type BenchReply, type BenchRequest } from './bench/bench.ts';
export type { BenchModuleContext } from './market/account/market-bench.ts';
export {
  type Capability,
  defineCapability,
  type Ending,
  type Reach,
  type ToolContext,
  type ToolOutcome,
} from './runtime/capability.ts';
export type { Clock } from './system/clock.ts';
export type {
  AnyControl,
  Control,
  ControlCall,
  Controls,
  ModelCall,
  ModelControl,
  Next,
  RunCall,
  RunControl,
  ToolControl,
  ToolInvocation,
} from './runtime/control.ts';
export type { EmailProvider } from './runtime/email-provider.ts';
export type { Journal } from './runtime/journal.ts';
export type {
  ImageReply,
  ModelReply,
  Rail,
  RailStatus,
  SearchReply,
  SearchResult,
} from './runtime/rail.ts';
export type { RunHandle } from './runtime/run-handle.ts';
export type { SecretStore, Storage } from './runtime/storage.ts';
export type { ToolPolicy } from '../src-shared/config.ts';
export type { Approval } from '../src-shared/controls.ts';
export type { EventKind, EventPayloads, JournalEvent } from '../src-shared/events/index.ts';
export { Failure, type FailureKind, InputError } from '../src-shared/failure.ts';
export type { JsonObject } from '../src-shared/json.ts';
export {
  type Cost,
  type Message,
  type ModelRequest,
  NO_USAGE,
  type Picture,
  type Thinking,
  type ToolCall,
  type ToolDefinition,
  UNKNOWN_COST,
  type Usage,
} from '../src-shared/model.ts';
export type { Mode, RunResult, RunStatus, Suspension } from '../src-shared/run.ts';

// The schemas of tools and outputs are zod's; this saves installing it apart.
export { z } from 'zod';
