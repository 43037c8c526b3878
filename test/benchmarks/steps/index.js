import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBenchmarkPeers } from '../../../scripts/toolchain/packages.js';
import { askScript } from '../support/processes.js';
import { interleave, medians } from '../support/sampling.js';
import { removeFolder, scratchFolder, scratchHome } from '../support/scratch.js';

export const FULL = { rounds: 11, steps: 1000, few: 100, many: 10_000 };
export const QUICK = { rounds: 1, steps: 1000, few: 100, many: 3000 };

export const TARGETS = { ratio_to_ai: 1, ratio_to_langgraph: 0.25, growth: 1.5 };

export const LABELS = {
  ratio_to_ai: 'Toll Harness ÷ `ai`',
  ratio_to_langgraph: 'Toll Harness ÷ LangGraph',
  growth: 'A step of 10,000 ÷ a step of 100',
  'ms_per_step.harness': 'Toll Harness, ms a step',
  'ms_per_step.harness_outside_effect': 'The same with an outside effect, ms',
  'ms_per_step.ai': '`ai`, ms',
  'ms_per_step.langgraph': 'LangGraph, ms',
  'ms_per_step.pi': 'pi-agent-core, ms',
  'ms_per_step.sqlite': 'A bare SQLite append, ms',
  'bytes_per_step.harness': 'Toll Harness with its index, bytes a step',
  'bytes_per_step.langgraph': 'LangGraph, bytes a step',
};

const WARM_UP_STEPS = 100;

function bytesIn(folder) {
  const files = readdirSync(folder, { recursive: true }).map((name) =>
    statSync(join(folder, name)),
  );
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

function contestant(runtime, steps, options = {}) {
  return async () => {
    const folder = scratchFolder();
    const input = { runtime, steps, folder, warmUpSteps: WARM_UP_STEPS, ...options };
    const sample = await askScript(new URL('one-run.js', import.meta.url), input, scratchHome());
    const bytes = Math.round(bytesIn(join(folder, 'timed')) / steps);
    removeFolder(folder);
    return { ...sample, bytes };
  };
}

export async function measure({ rounds, steps, few, many }) {
  ensureBenchmarkPeers();
  // With a short warm-up, compiling would slow the short run and so hide any growth.
  const fullyWarm = { warmUpSteps: 2000 };
  const samples = await interleave(rounds, {
    harness: contestant('harness', steps),
    ai: contestant('ai', steps),
    langgraph: contestant('langgraph', steps),
    pi: contestant('pi', steps),
    sqlite: contestant('sqlite', steps),
    harness_outside_effect: contestant('harness', steps, { reach: 'outside' }),
    harness_few: contestant('harness', few, fullyWarm),
    harness_many: contestant('harness', many, fullyWarm),
  });
  const ms = medians(samples, 'ms');
  const { harness, langgraph, sqlite } = medians(samples, 'bytes');
  return {
    ratio_to_ai: ms.harness / ms.ai,
    ratio_to_langgraph: ms.harness / ms.langgraph,
    growth: ms.harness_many / ms.harness_few,
    ms_per_step: ms,
    cpu_ms_per_step: medians(samples, 'cpuMs'),
    bytes_per_step: { harness, langgraph, sqlite },
    sizes: { rounds, steps, few, many },
  };
}
