/** How far a call's effects go. */
export type ToolReach = 'read-only' | 'own-files' | 'outside';

export interface CatalogueEntry {
  name: string;
  family: string;
  reach: ToolReach;
  /** What the tool lets the agent do, in the owner's words. */
  label: string;
}

const entry = (name: string, reach: ToolReach, label: string): CatalogueEntry => ({
  name,
  family: familyOf(name),
  reach,
  label,
});

/** Every built-in tool. The bench's tools and those of MCP servers are known only at run time. */
export const TOOL_CATALOGUE: readonly CatalogueEntry[] = [
  entry('state.load', 'read-only', 'Read its own notes'),
  entry('state.save', 'own-files', 'Save its own notes'),
  entry('result.complete', 'read-only', 'Finish a run'),
  entry('result.fail', 'read-only', 'Give up on a run'),
  entry('human.request', 'own-files', 'Ask you a question'),
  entry('wake.set_timer', 'own-files', 'Wait and carry on later'),
  entry('files.list', 'read-only', 'List its files'),
  entry('files.read', 'read-only', 'Read its files'),
  entry('files.write', 'own-files', 'Write files'),
  entry('files.edit', 'own-files', 'Change part of a file'),
  entry('files.convert', 'own-files', 'Make PDFs, pictures and office files'),
  entry('shell.run', 'own-files', 'Compute in a sandbox'),
  entry('image.generate', 'outside', 'Generate a picture'),
  entry('web.search', 'read-only', 'Search the web'),
  entry('web.fetch', 'read-only', 'Read a web page'),
  entry('http.request', 'outside', 'Call a web service'),
  entry('secret.generate', 'own-files', 'Make a password for an account of its own'),
  entry('browser.open', 'read-only', 'Open a page in its browser'),
  entry('browser.observe', 'read-only', 'Look at the open page'),
  entry('browser.click', 'outside', 'Click on a page'),
  entry('browser.type', 'outside', 'Fill in a form'),
  entry('browser.type_secret', 'outside', 'Type one of its own passwords'),
  entry('browser.wait', 'read-only', 'Wait for a page'),
  entry('email.list', 'read-only', 'List its email'),
  entry('email.read', 'read-only', 'Read its email'),
  entry('email.reply', 'outside', 'Reply to an email'),
  entry('email.send', 'outside', 'Start a new email'),
  entry('todo.update', 'own-files', 'Keep a to-do list'),
  entry('memory.save', 'own-files', 'Remember or forget a fact'),
  entry('memory.search', 'read-only', 'Recall a fact'),
  entry('documents.search', 'read-only', 'Search your documents'),
];

export const FAMILY_LABELS: Readonly<Record<string, string>> = {
  state: 'Notes',
  result: 'Results',
  human: 'Questions',
  wake: 'Timers',
  files: 'Files',
  shell: 'Sandbox',
  image: 'Pictures',
  web: 'Web',
  http: 'Web services',
  secret: 'Passwords',
  browser: 'Browser',
  email: 'Email',
  todo: 'To-do list',
  memory: 'Memory',
  documents: 'Documents',
  mcp: 'MCP servers',
  toll_bench: 'Toll Bench',
};

/** These have a section of their own in `agent.yaml`, and `runtime.tools` does not govern them. */
const SWITCHED_FAMILIES = ['todo', 'memory', 'documents', 'mcp'];

/** Families whose names come from the bench or from a server. */
const OPEN_FAMILIES = ['toll_bench', 'mcp'];

export function familyOf(toolName: string): string {
  return toolName.split('.', 1)[0] ?? toolName;
}

export function hasOwnSwitch(toolName: string): boolean {
  return SWITCHED_FAMILIES.includes(familyOf(toolName));
}

/** True for a built-in tool, and for any `toll_bench.*` or `mcp.*` name. */
export function isKnownTool(name: string): boolean {
  if (name.includes('.') && OPEN_FAMILIES.includes(familyOf(name))) return true;
  return TOOL_CATALOGUE.some((tool) => tool.name === name);
}

/** The `runtime.tools` of a new agent, before the bench's own. */
export const NEW_AGENT_TOOLS: readonly string[] = TOOL_CATALOGUE.map(({ name }) => name).filter(
  (name) => !hasOwnSwitch(name),
);

/** Came after the first release. An agent from before then has them only once its owner accepts. */
export const ADDED_TOOLS: readonly string[] = [
  'files.edit',
  'files.convert',
  'shell.run',
  'image.generate',
];

/** The `providers` that back those tools. Email is added once the bench gives a mailbox. */
export const NEW_AGENT_PROVIDERS = { web: 'basic', search: 'rail', browser: 'playwright' } as const;

export const BRAVE_KEY_SECRET = 'brave_api_key';

export type McpServerTest =
  | { ok: true; tools: { name: string; description: string }[]; warning?: string }
  | { ok: false; problem: string };

export interface DocumentEntry {
  /** Its path inside the documents folder. */
  name: string;
  size: number;
  passages: number;
  /** Why it cannot be searched. */
  problem?: string;
}
