// The real app, asked through its window's own bridge while its main process is watched.
import { _electron } from 'playwright-core';
import { root } from '../../../scripts/toolchain/shell.js';
import { ELECTRON_FLAGS } from '../support/electron.js';

const PATIENCE_MS = 120_000;

export async function openApp(electron, env) {
  const app = await _electron.launch({
    executablePath: electron.executable,
    args: [root, ...ELECTRON_FLAGS],
    env,
  });
  app.context().setDefaultTimeout(PATIENCE_MS);
  const page = await app.firstWindow();
  await page.getByRole('tab', { name: 'Timeline' }).waitFor();

  /** Gives the command's result and the milliseconds that the window waited for it. */
  async function ask(name, args) {
    const { reply, ms } = await page.evaluate(
      async ([name, args]) => {
        const began = performance.now();
        const reply = await globalThis.toll.invoke(name, args);
        return { ms: performance.now() - began, reply: JSON.stringify(reply) };
      },
      [name, args],
    );
    const { ok, value, problem } = JSON.parse(reply);
    if (!ok) throw new Error(`${name}: ${problem.message}`);
    return { value, ms };
  }

  /** The longest time for which the main process ran no timer during `work`. */
  async function longestBlockDuring(work) {
    const monitor = await app.evaluateHandle(() => {
      const delays = process
        .getBuiltinModule('node:perf_hooks')
        .monitorEventLoopDelay({ resolution: 1 });
      delays.enable();
      return delays;
    });
    await work();
    return monitor.evaluate((delays) => delays.disable() && delays.max / 1e6);
  }

  const saveDialogsTo = (filePath) =>
    app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, filePath);

  async function showTimeline() {
    await page.getByRole('tab', { name: 'Timeline' }).click();
    await page.locator('.timeline-row').first().waitFor();
  }

  return { page, ask, showTimeline, longestBlockDuring, saveDialogsTo, close: () => app.close() };
}
