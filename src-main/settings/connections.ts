// The outside services that an owner connects: MCP servers, and secrets granted by name and host.
import { isWebAddress, modelsOf, type McpServerSettings } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { cleanPasted } from '../../src-shared/onboarding.ts';
import type { McpServerForm } from '../../src-shared/settings.ts';
import type { McpServerTest } from '../../src-shared/tools.ts';
import { sha256 } from '../runtime/event-hash.ts';
import { AGENT_SECRET_PREFIX, SECRET_NAME } from '../runtime/secret-names.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { commandWords } from './change-rail.ts';
import { applyChanges } from './settings.ts';
import { testMcpServer } from '../host/tools.ts';

/** A name of this shape appears in its tools' names unchanged, so a policy can refer to it. */
const SERVER_NAME = /^(?=.{1,24}$)[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$/;
const VALUE_NAME = /^[A-Za-z_][\w-]*$/;
const HARNESS_SECRET = /^(book_of_houses_|mcp\.|(anthropic|openai|bedrock|brave)_api_key)/i;

const refuse = (message: string): InputError => new InputError('bad_connection', message);

const secretPrefixOf = (server: string): string => `mcp.${sha256(server).slice(0, 12)}.`;

function savedServer(core: AgentCore, name: string): McpServerSettings | undefined {
  const { servers } = core.config().mcp;
  return Object.hasOwn(servers, name) ? servers[name] : undefined;
}

/** A header that was given for one origin is not sent to another. */
function valuesKept(
  saved: McpServerSettings | undefined,
  form: McpServerForm,
): Record<string, string> {
  const isElsewhere =
    saved?.url !== undefined &&
    form.transport === 'url' &&
    URL.parse(saved.url)?.origin !== URL.parse(form.target.trim())?.origin;
  return isElsewhere ? {} : { ...saved?.env, ...saved?.headers };
}

/** `write` says what stands in the settings for a value that was just typed. */
function serverOf(
  core: AgentCore,
  form: McpServerForm,
  write: (name: string, value: string) => string,
): McpServerSettings {
  const saved = savedServer(core, form.name);
  const before = new Map(Object.entries(valuesKept(saved, form)));
  const rows = form.values.filter(({ name, value }) => name.trim() || value.trim());
  const values = Object.fromEntries(
    rows.map((row) => {
      const name = row.name.trim();
      if (!VALUE_NAME.test(name))
        throw refuse('Name each secret with letters, digits, "_" and "-".');
      const value = row.value.trim() ? write(name, row.value.trim()) : before.get(name);
      if (value === undefined) {
        const why = saved ? ' A saved one goes only where it was given for.' : '';
        throw refuse(`Give ${name} a value, or take it away.${why}`);
      }
      return [name, value];
    }),
  );
  const common = { enabled: saved?.enabled ?? true, trust_read_only: form.trustReadOnly };
  if (form.transport === 'url') {
    const url = form.target.trim();
    if (!isWebAddress(url)) throw refuse('Start the address with https:// or http://.');
    return { ...common, url, args: [], env: {}, headers: values };
  }
  const [command, ...args] = commandWords(form.target);
  if (!command) throw refuse('Give the command that starts the server.');
  return { ...common, command, args, env: values, headers: {} };
}

/** Tries a server as the form has it. Nothing is saved. */
export async function tryServer(core: AgentCore, form: McpServerForm): Promise<McpServerTest> {
  const { redactor } = core.store;
  const server = serverOf(core, form, (name, value) => {
    redactor.learn(name, value);
    return value;
  });
  return redactor.scrub(await testMcpServer(core, form.name || 'server', server));
}

export async function saveServer(
  core: AgentCore,
  form: McpServerForm,
  isNew: boolean,
): Promise<void> {
  const { name } = form;
  const saved = savedServer(core, name);
  if (isNew && saved) throw refuse(`There is a server named ${name} already. Choose another name.`);
  if (!saved && !SERVER_NAME.test(name)) {
    throw refuse('Name the server with up to 24 letters, digits and hyphens, such as "files".');
  }
  const typed = new Map<string, string>();
  const server = serverOf(core, form, (valueName, value) => {
    // The name follows the value, so that a running server is started again with a new one.
    const secret = `${secretPrefixOf(name)}${valueName}.${core.clock.now()}`;
    typed.set(secret, value);
    return `{{secret:${secret}}}`;
  });
  for (const [secret, value] of typed) await core.secrets.set(secret, value);
  const dropping = (old = {}): Record<string, null> =>
    Object.fromEntries(Object.keys(old).map((key) => [key, null]));
  const change = {
    ...server,
    command: server.command ?? null,
    url: server.url ?? null,
    env: { ...dropping(saved?.env), ...server.env },
    headers: { ...dropping(saved?.headers), ...server.headers },
  };
  applyChanges(core, { mcp: { servers: { [name]: change } } });
  recordOwnerAction(
    core,
    'setting_changed',
    `${saved ? 'Changed' : 'Added'} the MCP server ${name}`,
  );
  await forgetUnusedSecrets(core, name);
}

export function switchServer(core: AgentCore, name: string, enabled: boolean): void {
  applyChanges(core, { mcp: { servers: { [name]: { enabled } } } });
  recordOwnerAction(
    core,
    'setting_changed',
    `Switched the MCP server ${name} ${enabled ? 'on' : 'off'}`,
  );
}

export async function removeServer(core: AgentCore, name: string): Promise<void> {
  const controls = { tools: { [`mcp.${name}.*`]: null } };
  applyChanges(core, { mcp: { servers: { [name]: null } }, controls });
  recordOwnerAction(core, 'setting_changed', `Removed the MCP server ${name}`);
  await forgetUnusedSecrets(core, name);
}

async function forgetUnusedSecrets(core: AgentCore, server: string): Promise<void> {
  const inUse = JSON.stringify(core.config().mcp.servers);
  for (const secret of await core.secrets.names()) {
    const isUnused = secret.startsWith(secretPrefixOf(server)) && !inUse.includes(secret);
    if (isUnused) await core.secrets.delete(secret);
  }
}

function isHarnessSecret(core: AgentCore, name: string): boolean {
  const keys = modelsOf(core.config()).map((model) => model.api_key_secret);
  const own = [...keys, core.config().toll_bench.token_secret].map((each) => each?.toLowerCase());
  return (
    HARNESS_SECRET.test(name) ||
    own.includes(name.toLowerCase()) ||
    name.toUpperCase().startsWith(AGENT_SECRET_PREFIX)
  );
}

/** Hosts as people type them: with commas or spaces between, and perhaps as whole addresses. */
function hostsOf(typed: string): string[] {
  const words = typed.split(/[\s,;]+/).filter(Boolean);
  if (words.length === 0) throw refuse('Name at least one site, such as api.example.com.');
  return words.map((word) => {
    const url = URL.parse(word.includes('://') ? word : `https://${word}`);
    if (!url || !isWebAddress(url.href) || !/^(\*\.)?[^*]+$/.test(url.hostname)) {
      throw refuse(`"${word}" is not a site. Write it like api.example.com or *.example.com.`);
    }
    return url.protocol === 'https:' ? url.host : url.origin;
  });
}

export async function saveGrant(
  core: AgentCore,
  grant: { name: string; value: string; hosts: string; isNew?: boolean },
): Promise<void> {
  const name = grant.name.trim();
  if (!SECRET_NAME.test(name))
    throw refuse('Name it with letters, digits and "_", such as WEATHER_KEY.');
  if (isHarnessSecret(core, name))
    throw refuse(`The app keeps the name ${name} for itself. Choose another.`);
  const isInUse =
    Object.hasOwn(core.config().secrets.grants, name) ||
    (cleanPasted(grant.value) && (await core.secrets.get(name)));
  if (grant.isNew && isInUse)
    throw refuse(`There is a secret named ${name} already. Choose another name, or edit that one.`);
  const hosts = hostsOf(grant.hosts);
  const value = cleanPasted(grant.value);
  if (value) await core.secrets.set(name, value);
  else if (!(await core.secrets.get(name))) throw refuse('Paste the secret.');
  applyChanges(core, { secrets: { grants: { [name]: hosts } } });
  recordOwnerAction(core, 'secret_granted', `Granted the secret ${name} for ${hosts.join(', ')}`);
}

export async function removeGrant(core: AgentCore, name: string): Promise<void> {
  applyChanges(core, { secrets: { grants: { [name]: null } } });
  const serverNeedsIt = JSON.stringify(core.config().mcp.servers).includes(`{{secret:${name}}}`);
  if (!serverNeedsIt && !isHarnessSecret(core, name)) await core.secrets.delete(name);
  recordOwnerAction(core, 'secret_revoked', `Took back the secret ${name}`);
}
