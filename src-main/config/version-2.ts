import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { NEW_AGENT_PROVIDERS } from '../../src-shared/tools.ts';
import { parseSettings } from './parse.ts';
import type { ConfigSource } from './source.ts';
import { tidy } from './tidy.ts';
import { VERSION_2_TOOLS } from './tool-lists.ts';
import { sha256 } from '../runtime/event-hash.ts';

// A version 2 file names a program for each item and little else. It is read as the version 1
// settings that mean the same; any of our own keys in the file are laid over those.

const words = z.array(z.string());
const minutes = z.number().positive();

const wakeSettings = z.object({
  agent: z.enum(['claude', 'codex', 'gemini', 'antigravity', 'prompt']),
  model: z.string().optional(),
  program: z.string().optional(),
  command: words.optional(),
  config_dir: z.string().optional(),
  config_dirs: words.optional(),
  extra_args: words.default([]),
});

export const version2File = z.object({
  agent: z
    .object({
      name: z.string().optional(),
      company: z.string().optional(),
      model: z.string().optional(),
      wake: wakeSettings.optional(),
      command: words.min(1).optional(),
      at_once: z.int().positive().optional(),
      time_limit_minutes: minutes.optional(),
      time_limit_minutes_by_kind: z.record(z.string(), minutes).optional(),
    })
    .prefault({}),
  bench: z.object({ url: z.string().optional() }).prefault({}),
});

export function fromVersion2(source: ConfigSource): JsonObject {
  const file = source.values;
  const { agent, bench } = parseSettings(version2File, tidy(version2File, file, source), source);
  const section = (name: string): JsonObject => (isObject(file[name]) ? file[name] : {});
  if (!agent.wake && !agent.command && !isObject(file.model)) {
    throw source.problem(['agent', 'wake'], 'is missing. Add it, or add agent.command.');
  }
  const name = agent.name ?? basename(dirname(source.path));
  const limits = { step: 30, ...agent.time_limit_minutes_by_kind };
  const longestSeconds = 60 * Math.max(agent.time_limit_minutes ?? 15, ...Object.values(limits));
  const ownRail = section('model').adapter !== undefined;
  const rail = agent.wake ? railOf(agent.wake, source) : external(agent.command);
  const parallel = agent.wake?.agent === 'claude' || agent.wake?.agent === 'codex' || ownRail;
  return {
    ...file,
    agent: {
      id: idOfFolder(source.path),
      intelligence: agent.model ?? agent.wake?.model ?? agent.wake?.agent ?? name,
      ...section('agent'),
      name,
      company: agent.company ?? name,
    },
    model: { timeout_seconds: longestSeconds, ...(!ownRail && rail), ...section('model') },
    runtime: {
      tools: VERSION_2_TOOLS,
      // The id follows the folder, and what the agent knows must survive a move.
      knowledge_namespace: 'agent',
      ...section('runtime'),
    },
    storage: isObject(file.storage) ? file.storage : { directory: file.storage },
    providers: { ...NEW_AGENT_PROVIDERS, ...section('providers') },
    toll_bench: {
      connected: true,
      line: 'items',
      ...section('bench'),
      base_url: bench.url,
      ...section('toll_bench'),
    },
    items: {
      command: agent.wake || ownRail ? undefined : agent.command,
      at_once: agent.at_once ?? (parallel ? undefined : 1),
      time_limit_minutes: agent.time_limit_minutes,
      time_limit_minutes_by_kind: limits,
      ...section('items'),
    },
  };
}

function railOf(wake: z.output<typeof wakeSettings>, source: ConfigSource): JsonObject {
  const common = { model_id: wake.model, binary: wake.program, extra_args: wake.extra_args };
  if (wake.agent === 'codex') return { adapter: 'codex', ...common };
  if (wake.agent === 'claude') {
    const folders = wake.config_dirs ?? (wake.config_dir ? [wake.config_dir] : undefined);
    return { adapter: 'claude_code', ...common, claude_config_dirs: folders };
  }
  if (wake.agent === 'prompt' && !wake.command?.length) {
    throw source.problem(['agent', 'wake', 'command'], 'is missing. Name the program to run.');
  }
  const isAntigravity = wake.agent === 'antigravity';
  const name = wake.program ?? (isAntigravity ? 'agy' : wake.agent);
  const program = [name, ...(wake.model ? ['--model', wake.model] : [])];
  return {
    ...external(wake.command?.length ? wake.command : program),
    model_id: wake.model,
    extra_args: wake.extra_args,
    ...(isAntigravity && !wake.command?.length && { options: { wire: 'antigravity' } }),
  };
}

function external(command: string[] | undefined): JsonObject {
  return { adapter: 'external', command };
}

function idOfFolder(configPath: string): string {
  const hex = sha256(realpathSync(dirname(configPath)));
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}
