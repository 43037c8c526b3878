// Builds everything into dist/ and installs nothing: `node scripts/build.js [--no-types]`.
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { packageProgram, readJson, root, run, stop } from './toolchain/shell.js';

process.chdir(root);
const { values: flags } = parseArgs({ options: { 'no-types': { type: 'boolean' } } });
const manifest = readJson('package.json');

/**
 * Packages that are needed at start-up and come as many small files. Node takes longer to find
 * those files than to run them, so the app and the CLI carry them inline. All others load from
 * node_modules on first use.
 */
const INLINED = ['canonicalize', 'commander', 'execa', 'semver', 'which', 'yaml', 'zod'];
const packages = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });

/** Translations of its messages are half of zod, and we show only the English ones. */
const zodInEnglish = {
  name: 'zod-in-english',
  setup(build) {
    build.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: `export { default as en } from './en.js';`,
    }));
  },
};

const forNode = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node22.14',
  outdir: 'dist',
  logLevel: 'warning',
};

// Every output sits directly in dist/, so that code in any chunk can find a sibling by name.
const splitModules = { ...forNode, format: 'esm', splitting: true };

const bundle = (entryPoints, options) => esbuild.build({ ...options, entryPoints });

const buildPrograms = () =>
  bundle(
    {
      cli: 'src-main/cli/main.ts',
      desktop: 'src-main/desktop/main.ts',
      'background-thread': 'src-main/host/background-thread.ts',
      'extract-thread': 'src-main/capabilities/text/extract-thread.ts',
    },
    {
      ...splitModules,
      chunkNames: 'app-[name]-[hash]',
      plugins: [zodInEnglish],
      external: ['electron', ...packages.filter((name) => !INLINED.includes(name))],
      // Inlined CommonJS packages call `require`, which an ES module lacks.
      banner: {
        js: `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`,
      },
    },
  );

// The SDK inlines nothing: its callers hand it schemas made with their own copy of zod.
const buildSdk = () =>
  bundle(
    { index: 'src-main/index.ts' },
    { ...splitModules, chunkNames: 'sdk-[name]-[hash]', packages: 'external' },
  );

// A sandboxed preload script is one CommonJS file that can require only Electron.
const buildPreload = () =>
  bundle(
    { preload: 'src-main/desktop/preload.ts' },
    {
      ...forNode,
      platform: 'browser',
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
      external: ['electron'],
    },
  );

const buildRenderer = () => vite.build({ configFile: 'vite.config.ts' });

function buildDeclarations() {
  const [node, tsc] = packageProgram('typescript', 'tsc');
  if (!run(node, [tsc, '-p', 'tsconfig.types.json'])) stop('The declarations did not build.');
}

rmSync('dist', { recursive: true, force: true });
const results = await Promise.allSettled(
  [buildPrograms, buildSdk, buildPreload, buildRenderer].map((part) => part()),
);
const failures = results.filter((result) => result.status === 'rejected');
if (failures.length > 0) stop(failures.map((failure) => failure.reason.message).join('\n'));
if (!flags['no-types']) buildDeclarations();
