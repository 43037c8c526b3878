import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/toolchain/shell.js';
import { askScript } from '../support/processes.js';
import { scratchFolder, scratchHome } from '../support/scratch.js';

const EARLIER_COMMIT = 'bda99ba';

export const FULL = { wants: Infinity, researchCalls: 30, longCalls: 300, windowTokens: 32_000 };
export const QUICK = { wants: 2, researchCalls: 30, longCalls: 40, windowTokens: 32_000 };

export const TARGETS = {
  schema_characters: 12_000,
  new_text_percent: 15,
  largest_prompt_tokens: FULL.windowTokens,
  calls_not_made: 0,
};

const FIGURES = {
  schema_characters: 'The tool schemas of a step, characters',
  new_text_percent: 'Prompt text that does not repeat the call before, %',
  largest_prompt_tokens: 'The largest prompt of a 300-call step, tokens',
  calls_not_made: 'Calls of the 300 that were never made',
};

export const LABELS = Object.fromEntries(
  Object.entries(FIGURES).flatMap(([figure, label]) => [
    [figure, label],
    [`earlier.${figure}`, `The same at ${EARLIER_COMMIT}`],
  ]),
);

/** Builds the earlier commit in a scratch folder, with the packages that are installed now. */
function buildEarlier() {
  const folder = scratchFolder();
  const archive = join(folder, 'source.tar');
  execFileSync('git', ['archive', '--output', archive, EARLIER_COMMIT], { cwd: root });
  execFileSync('tar', ['-xf', archive], { cwd: folder });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const build = ['scripts/build.js', '--no-types'];
  execFileSync(process.execPath, build, { cwd: folder, stdio: ['ignore', 2, 2] });
  return folder;
}

/** Each figure is that of the worse line. */
async function measureBuild(folder, sizes) {
  const lines = {};
  for (const line of ['attention', 'items']) {
    const input = {
      sdk: join(folder, 'dist', 'index.js'),
      line,
      isEarlier: folder !== root,
      ...sizes,
    };
    lines[line] = await askScript(new URL('one-line.js', import.meta.url), input, scratchHome());
  }
  const worse = Object.keys(FIGURES).map((figure) => [
    figure,
    Math.max(lines.attention[figure], lines.items[figure]),
  ]);
  return { ...Object.fromEntries(worse), lines };
}

export async function measure(sizes) {
  const earlier = await measureBuild(buildEarlier(), sizes);
  return { ...(await measureBuild(root, sizes)), earlier, sizes };
}
