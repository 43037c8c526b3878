import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { BRAND_MAX_LENGTH } from '../../../src-shared/brands.ts';
import { DEFAULT_BENCH_URL, isWebAddress, type AgentConfig } from '../../../src-shared/config.ts';
import { InputError, codeOf, messageOf } from '../../../src-shared/failure.ts';
import {
  cardOf,
  checkAnswers,
  cleanPasted,
  type FieldProblem,
  type SetupAnswers,
  type SetupField,
  type SetupSecrets,
  type TokenOwner,
} from '../../../src-shared/onboarding.ts';
import { AGENT_SECRET_PREFIX } from '../../runtime/secret-names.ts';
import { splitCommandLine } from '../config/command-line.ts';
import { dataDirectoryOf, loadAgentConfig, settingsOf } from '../config/load.ts';
import { YAML_STYLE } from '../config/save.ts';
import { ConfigSource } from '../config/source.ts';
import { replaceFile } from '../write-file.ts';
import { proveSecretStore } from './prove-store.ts';
import { readSetupRecord, updateSetupRecord } from './record.ts';
import { readTokenOwner } from './registration.ts';
import { newAgentFile, trimAnswers } from './settings.ts';
import type { SetupWorld } from './world.ts';

export interface ConfigureOptions {
  secrets?: SetupSecrets;
  /** Replaces a finished agent's file with a new agent's, and keeps a copy of the old one. */
  force?: boolean;
  /** The `agent.yaml` of the agent whose settings and keys this one starts with. */
  basedOn?: string;
  signal?: AbortSignal;
}

/**
 * - `empty`: no file yet.
 * - `draft`: a setup that has no identity yet, whose answers may still change.
 * - `committed`: a setup that has, or may have, its identity and can only be resumed.
 * - `agent`: anything else.
 */
export type FolderStage = 'empty' | 'draft' | 'committed' | 'agent';

export function stageOf(configPath: string): FolderStage {
  if (!existsSync(configPath)) return 'empty';
  try {
    const config = loadAgentConfig(configPath);
    const record = readSetupRecord(dataDirectoryOf(configPath, config));
    if (record?.finished !== false) return 'agent';
    return record.sent || config.toll_bench.connected ? 'committed' : 'draft';
  } catch {
    return 'agent';
  }
}

/** Thrown inside this file for an answer that the owner has to change. */
class Unanswered extends Error {
  readonly problem: FieldProblem;

  constructor(field: SetupField, message: string) {
    super(message);
    this.problem = { field, message };
  }
}

/** Writes the agent's folder from the answers. With any problem, it writes nothing. */
export async function configure(
  world: SetupWorld,
  configPath: string,
  given: SetupAnswers,
  options: ConfigureOptions,
): Promise<FieldProblem[]> {
  const stage = stageOf(configPath);
  if (stage === 'agent' && !options.force) throw alreadyAnAgent(configPath);
  const problems = checkAnswers(given);
  if (problems.length > 0) return problems;
  try {
    await writeAgent(world, configPath, stage, trimAnswers(given), options);
    return [];
  } catch (error) {
    if (error instanceof Unanswered) return [error.problem];
    throw error;
  }
}

export function alreadyAnAgent(configPath: string): InputError {
  return new InputError(
    'agent_exists',
    `${configPath} already exists. Use --resume to check that agent again, or --force to replace it with a new one.`,
  );
}

async function writeAgent(
  world: SetupWorld,
  configPath: string,
  stage: FolderStage,
  answers: SetupAnswers,
  options: ConfigureOptions,
): Promise<void> {
  checkCommand(answers);
  const draft = stage === 'draft' ? loadAgentConfig(configPath) : undefined;
  const basedOn = options.basedOn ? loadAgentConfig(options.basedOn) : undefined;
  const secrets = new Map([
    ...(options.basedOn && basedOn ? await ownersSecrets(world, options.basedOn, basedOn) : []),
    ...(draft ? await ownersSecrets(world, configPath, draft) : []),
  ]);
  const keySecret = chooseKey(world, answers, options, secrets, draft ?? basedOn);
  const token = answers.registered ? cleanPasted(options.secrets?.token) : undefined;
  const owner = answers.registered ? await ownerOf(world, answers, token, options) : undefined;
  const file = newAgentFile({
    id: draft?.agent?.id ?? randomUUID(),
    answers: owner ? withOwner(answers, owner) : answers,
    benchUrl: benchUrlFor(world.env, answers, draft),
    secretsProvider: await chooseProvider(world, answers),
    keySecret,
    owner,
    basedOn,
  });
  const style = { ...YAML_STYLE, compat: 'yaml-1.1', aliasDuplicateObjects: false } as const;
  const text = stringify(file, style);
  const config = settingsOf(new ConfigSource(configPath, text));
  if (token) secrets.set(config.toll_bench.token_secret, token);

  // The file comes last, so that a folder with a file has all that the file names.
  const dataDirectory = dataDirectoryOf(configPath, config);
  mkdirSync(dirname(configPath), { recursive: true });
  mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
  const store = world.openSecrets(configPath, config);
  await proveSecretStore(store);
  for (const [name, value] of secrets) await store.set(name, value);
  updateSetupRecord(dataDirectory, {
    finished: false,
    tokenGiven: owner !== undefined,
    connectCode: answers.connectCode,
    shown: undefined,
  });
  if (options.basedOn && basedOn) {
    const focus = join(dataDirectoryOf(options.basedOn, basedOn), 'focus.md');
    if (existsSync(focus)) copyFileSync(focus, join(dataDirectory, 'focus.md'));
  }
  if (stage === 'agent') copyFileSync(configPath, `${configPath}.${Date.now()}.bak`);
  replaceFile(configPath, text);
}

function checkCommand({ rail, command }: SetupAnswers): void {
  try {
    if (rail === 'external' && !splitCommandLine(command ?? '')[0]) throw new Error('is empty.');
  } catch (error) {
    throw new Unanswered('command', `The command ${messageOf(error)}`);
  }
}

/** The keys that an owner gave an agent: neither its token nor the passwords it made itself. */
async function ownersSecrets(
  world: SetupWorld,
  configPath: string,
  config: AgentConfig,
): Promise<[string, string][]> {
  const store = world.openSecrets(configPath, config);
  const secrets: [string, string][] = [];
  for (const name of await store.names()) {
    if (name === config.toll_bench.token_secret || name.startsWith(AGENT_SECRET_PREFIX)) continue;
    const value = await store.get(name);
    if (value) secrets.push([name, value]);
  }
  return secrets;
}

/** A key in the vendor's variable is stored too, since a service or a dock has no such variable. */
function chooseKey(
  { env }: SetupWorld,
  { rail, modelUrl }: SetupAnswers,
  options: ConfigureOptions,
  secrets: Map<string, string>,
  earlier: AgentConfig | undefined,
): string | undefined {
  const card = cardOf(rail);
  if (!card?.key) return undefined;
  const sameServer = earlier?.model.adapter === rail && earlier?.model.base_url === modelUrl;
  const key =
    cleanPasted(options.secrets?.apiKey) ??
    (sameServer ? secrets.get(earlier?.model.api_key_secret ?? '') : undefined) ??
    (modelUrl ? undefined : cleanPasted(env[card.key.variable]));
  if (key) {
    if (/\s/.test(key)) throw new Unanswered('apiKey', 'A key has no space in it. Paste it again.');
    secrets.set(card.key.secret, key);
    return card.key.secret;
  }
  if (card.access !== 'key' || modelUrl) return undefined;
  throw new Unanswered('apiKey', `Give the API key, or set ${card.key.variable}.`);
}

async function chooseProvider(
  world: SetupWorld,
  { secrets }: SetupAnswers,
): Promise<'keychain' | 'file'> {
  if (secrets === 'file') return 'file';
  if (await world.hasKeychain()) return 'keychain';
  if (secrets === undefined) return 'file';
  throw new Unanswered('secrets', 'No keychain answers here. Unlock it, or choose the file.');
}

export function benchUrlFor(
  env: NodeJS.ProcessEnv,
  { bench = 'live' }: SetupAnswers,
  draft?: AgentConfig,
): string {
  const named = bench === 'live' ? env.TOLL_HARNESS_BASE_URL?.trim() : undefined;
  if (!named) return draft?.toll_bench.base_url ?? DEFAULT_BENCH_URL;
  if (isWebAddress(named)) return named.replace(/\/+$/, '');
  throw new InputError(
    'bench_url_invalid',
    'TOLL_HARNESS_BASE_URL is not a web address. Start it with https://, or unset it.',
  );
}

export async function lookUpToken(
  world: SetupWorld,
  answers: SetupAnswers,
  token: string,
  signal?: AbortSignal,
): Promise<TokenOwner> {
  const practice = answers.bench === 'practice';
  const address = { base_url: benchUrlFor(world.env, answers), practice };
  return readTokenOwner(await world.openBench(address, token), signal);
}

export function isTokenFault(error: unknown): boolean {
  return codeOf(error) === 'token_rejected' || codeOf(error) === 'token_missing';
}

export const TOKEN_REFUSED = 'The bench does not accept this token. Check that it is whole.';

async function ownerOf(
  world: SetupWorld,
  answers: SetupAnswers,
  token: string | undefined,
  { signal }: ConfigureOptions,
): Promise<TokenOwner> {
  if (!token) throw new Unanswered('token', "Paste the agent's token.");
  try {
    const owner = await lookUpToken(world, answers, token, signal);
    return { ...owner, brand: owner.brand?.slice(0, BRAND_MAX_LENGTH) };
  } catch (error) {
    throw isTokenFault(error) ? new Unanswered('token', TOKEN_REFUSED) : error;
  }
}

/** The company is what the bench ranks, so the bench's word on it wins. */
function withOwner(answers: SetupAnswers, owner: TokenOwner): SetupAnswers {
  const name = answers.name ?? owner.name;
  const company = owner.company ?? answers.company;
  if (!name) throw new Unanswered('name', 'The bench has no name for this agent. Give it one.');
  if (!company) throw new Unanswered('company', 'The bench names no company. Say who fields it.');
  return { ...answers, name, company };
}
