import { randomUUID } from 'node:crypto';
import { copyFileSync, cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { messageOf } from '../../src-shared/failure.ts';
import {
  checkAnswers,
  cleanPasted,
  type FieldProblem,
  type SetupAnswers,
  type SetupSecrets,
} from '../../src-shared/onboarding.ts';
import { splitCommandLine } from '../config/command-line.ts';
import { dataDirectoryOf, loadAgentConfig, settingsOf } from '../config/load.ts';
import { YAML_STYLE, saveAgentConfig } from '../config/save.ts';
import { ConfigSource } from '../config/source.ts';
import { replaceFile } from '../system/atomic-write.ts';
import { benchUrlFor, ownerOf, withOwner } from './given-token.ts';
import { chooseKey, chooseProvider, ownersSecrets } from './keys.ts';
import { proveSecretStore } from './prove-store.ts';
import { readSetupRecord, updateSetupRecord } from './record.ts';
import { modelSection, newAgentFile, trimAnswers } from './settings.ts';
import { alreadyAnAgent, stageOf, type FolderStage } from './stage.ts';
import { Unanswered } from './unanswered.ts';
import type { Machine } from '../core/machine.ts';
import { secretsOf } from '../core/secrets.ts';

const RAIL_FIELDS = new Set<unknown>(['rail', 'model', 'command', 'modelUrl']);

/** What the owner gave a practice agent beside its settings and keys. */
const CARRIED_FILES = ['focus.md', 'documents'];

export interface ConfigureOptions {
  secrets?: SetupSecrets;
  /** Replaces a finished agent's file with a new agent's, and keeps a copy of the old one. */
  force?: boolean;
  /** The `agent.yaml` of the agent whose settings and keys this one starts with. */
  basedOn?: string;
  signal?: AbortSignal;
}

/** Writes the agent's folder from the answers. With any problem, it writes nothing. */
export async function configure(
  machine: Machine,
  configPath: string,
  given: SetupAnswers,
  options: ConfigureOptions,
): Promise<FieldProblem[]> {
  const stage = stageOf(configPath);
  if (stage === 'agent' && !options.force) throw alreadyAnAgent(configPath);
  const committed = stage === 'committed';
  const problems = checkAnswers(given).filter(({ field }) => !committed || RAIL_FIELDS.has(field));
  if (problems.length > 0) return problems;
  try {
    const answers = trimAnswers(given);
    checkCommand(answers);
    if (committed) await changeRail(machine, configPath, answers, options);
    else await writeAgent(machine, configPath, stage, answers, options);
    return [];
  } catch (error) {
    if (error instanceof Unanswered) return [error.problem];
    throw error;
  }
}

async function writeAgent(
  machine: Machine,
  configPath: string,
  stage: FolderStage,
  answers: SetupAnswers,
  options: ConfigureOptions,
): Promise<void> {
  const { env } = machine;
  const draft = stage === 'draft' ? loadAgentConfig(configPath) : undefined;
  const basePath =
    options.basedOn ?? (draft && readSetupRecord(dataDirectoryOf(configPath, draft))?.basedOn);
  const basedOn = basePath ? loadAgentConfig(basePath) : undefined;
  const secrets = new Map([
    ...(basePath && basedOn ? await ownersSecrets(basePath, basedOn) : []),
    ...(draft ? await ownersSecrets(configPath, draft) : []),
  ]);
  const keySecret = chooseKey(env, answers, options.secrets?.apiKey, secrets, draft ?? basedOn);
  const token = answers.registered ? cleanPasted(options.secrets?.token) : undefined;
  const owner = answers.registered
    ? await ownerOf(machine, answers, token, { configPath, signal: options.signal })
    : undefined;
  const file = newAgentFile({
    id: draft?.agent?.id ?? randomUUID(),
    answers: owner ? withOwner(answers, owner) : answers,
    benchUrl: benchUrlFor(env, answers, draft),
    secretsProvider: await chooseProvider(answers.secrets),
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
  const store = secretsOf(configPath, () => config);
  await proveSecretStore(store);
  for (const [name, value] of secrets) await store.set(name, value);
  updateSetupRecord(dataDirectory, {
    finished: false,
    tokenGiven: owner !== undefined,
    basedOn: basePath,
    connectCode: answers.connectCode,
    shown: undefined,
  });
  for (const name of CARRIED_FILES) {
    const from = basePath && basedOn && join(dataDirectoryOf(basePath, basedOn), name);
    if (from && existsSync(from)) cpSync(from, join(dataDirectory, name), { recursive: true });
  }
  if (stage === 'agent') copyFileSync(configPath, `${configPath}.${Date.now()}.bak`);
  replaceFile(configPath, text);
}

/** The way past a failed test run. The identity stays as the bench knows it. */
async function changeRail(
  { env }: Machine,
  configPath: string,
  answers: SetupAnswers,
  options: ConfigureOptions,
): Promise<void> {
  const config = loadAgentConfig(configPath);
  const secrets = new Map(await ownersSecrets(configPath, config));
  const keySecret = chooseKey(env, answers, options.secrets?.apiKey, secrets, config);
  const key = keySecret && secrets.get(keySecret);
  if (key) await secretsOf(configPath, () => config).set(keySecret, key);
  const settings = Object.entries(modelSection({ answers, keySecret }));
  const model = Object.fromEntries(settings.map(([name, value]) => [name, value ?? null]));
  saveAgentConfig(configPath, { model });
}

function checkCommand({ rail, command }: SetupAnswers): void {
  try {
    if (rail === 'external' && !splitCommandLine(command ?? '')[0]) throw new Error('is empty.');
  } catch (error) {
    throw new Unanswered('command', `The command ${messageOf(error)}`);
  }
}
