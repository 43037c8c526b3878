import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { root } from '../../../scripts/toolchain/shell.js';
import { copyBareApp, ELECTRON_FLAGS, requireElectron } from '../support/electron.js';
import { serveBench } from '../support/practice.js';
import { launch } from '../support/processes.js';
import { interleave, mapValues, median, now } from '../support/sampling.js';
import { scratchFolder, scratchHome } from '../support/scratch.js';
import { seasonedAgent } from '../support/seasoned-agent.js';

export const FULL = { windows: 9, commands: 31, deals: 5 };
export const QUICK = { windows: 3, commands: 7, deals: 1 };

export const TARGETS = { ratio_dashboard: 2, ratio_version: 4, ratio_loop_guard: 4 };

export const LABELS = {
  ratio_dashboard: 'Dashboard ÷ a bare Electron window',
  ratio_version: '`--version` ÷ `node -e 0`',
  ratio_loop_guard: '`loop-guard` ÷ `node -e 0`',
  'ms.dashboard': 'Launch to the dashboard, ms',
  'ms.bare_window': 'Launch to a bare window, ms',
  'ms.version': '`toll-harness --version`, ms',
  'ms.loop_guard': '`toll-harness loop-guard`, ms',
  'ms.node': '`node -e 0`, ms',
};

const PROBE = fileURLToPath(new URL('probe.js', import.meta.url));
const LAUNCHER = join(root, 'bin', 'toll-harness.js');
/** The overview's figures, which show once the agent is open and its record has been read. */
const DASHBOARD = '.stat-value';

async function outputOf(command, args, env) {
  const child = launch(command, args, { env, timeout: 60_000 });
  const [output, errors, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (code !== 0) throw new Error(`${args.join(' ')} failed: ${errors}`);
  return output;
}

function windowOf(electron, app, selector, env) {
  return async () => {
    const launchedAt = Date.now();
    const args = [...ELECTRON_FLAGS, '--require', PROBE, app];
    const output = await outputOf(electron.executable, args, {
      ...env,
      BENCH_READY_SELECTOR: selector,
    });
    return Number(/ready at (\d+)/.exec(output)[1]) - launchedAt;
  };
}

function commandOf(args, env) {
  return async () => {
    const began = now();
    await outputOf(process.execPath, args, env);
    return now() - began;
  };
}

export async function measure({ windows, commands, deals }) {
  const electron = requireElectron();
  const env = scratchHome();
  const bench = await serveBench(env);
  try {
    const { configPath } = await seasonedAgent(env, bench, deals);
    // One more round than is counted: the first fills the caches, and is reported apart.
    const samples = {
      ...(await interleave(windows + 1, {
        dashboard: windowOf(electron, root, DASHBOARD, env),
        bare_window: windowOf(electron, copyBareApp(scratchFolder()), 'h1', scratchHome()),
      })),
      ...(await interleave(commands + 1, {
        version: commandOf([LAUNCHER, '--version'], env),
        loop_guard: commandOf([LAUNCHER, 'loop-guard', configPath], env),
        node: commandOf(['-e', '0'], env),
      })),
    };
    const ms = mapValues(samples, (times) => median(times.slice(1)));
    return {
      ratio_dashboard: ms.dashboard / ms.bare_window,
      ratio_version: ms.version / ms.node,
      ratio_loop_guard: ms.loop_guard / ms.node,
      ms,
      first_launch_ms: mapValues(samples, ([first]) => first),
      sizes: { windows, commands, deals },
      electron: electron.version,
    };
  } finally {
    await bench.close();
  }
}
