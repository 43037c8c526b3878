// Builds everything into dist/ and installs nothing: `node scripts/build.js [--no-types]`.
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';
import * as vite from 'vite';
import { startUpChunks } from './start-up-chunks.js';
import { packageProgram, readJson, root, run, stop } from './toolchain/shell.js';

process.chdir(root);
const { values: flags } = parseArgs({ options: { 'no-types': { type: 'boolean' } } });
const manifest = readJson('package.json');

/** Each is built apart from the others. `next` is what it nearly always goes on to import. */
const PROGRAMS = {
  cli: {
    entry: 'src-main/cli/main.ts',
    next: ['src-main/cli/notices.ts'],
  },
  desktop: {
    entry: 'src-main/desktop/main.ts',
    next: ['src-main/desktop/start.ts'],
  },
  'background-thread': {
    entry: 'src-main/audit/background/background-thread.ts',
    next: ['src-main/audit/background/timeline-tasks.ts'],
  },
  'render-process': { entry: 'src-main/capabilities/render/render-process.ts', next: [] },
  'opener-process': { entry: 'src-main/practice/exercises/opener-process.ts', next: [] },
  'parser-process': { entry: 'src-main/capabilities/formats/parser-process.ts', next: [] },
  'sandbox-process': { entry: 'src-main/capabilities/sandbox/sandbox-process.ts', next: [] },
};

/**
 * Packages that are needed at start-up and come as many small files. Node takes longer to find
 * those files than to run them, so the app and the CLI carry them inline. All others load from
 * node_modules on first use.
 */
const INLINED = ['birpc', 'canonicalize', 'commander', 'execa', 'semver', 'which', 'yaml', 'zod'];
const packages = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });

/** Translations of its messages are half of zod, and we show only the English ones. */
const zodInEnglish = {
  name: 'zod-in-english',
  load: {
    filter: { id: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ },
    handler: () => `export { default as en } from './en.js';`,
  },
};

const anyOf = (names) => (id) => names.some((name) => id === name || id.startsWith(`${name}/`));

// Every output sits directly in dist/, so that code in any chunk can find a sibling by name.
const bundle = (input, output) =>
  build({
    cwd: root,
    platform: 'node',
    transform: { target: 'node22.14' },
    ...input,
    output: { dir: 'dist', comments: { jsdoc: false }, ...output },
  });

const buildProgram = (name, { entry, next }) =>
  bundle(
    {
      input: { [name]: entry },
      plugins: [zodInEnglish],
      external: anyOf(['electron', ...packages.filter((each) => !INLINED.includes(each))]),
      preserveEntrySignatures: false,
      // An import that is lazy for one program's sake may be part of another's start.
      checks: { ineffectiveDynamicImport: false },
    },
    {
      chunkFileNames: `${name}-[name]-[hash].js`,
      codeSplitting: { groups: [startUpChunks([[entry], next])] },
    },
  );

// The SDK inlines nothing: its callers hand it schemas made with their own copy of zod.
const buildSdk = () =>
  bundle(
    {
      input: { index: 'src-main/index.ts' },
      external: anyOf([...packages, ...Object.keys(manifest.peerDependencies)]),
    },
    { chunkFileNames: 'sdk-[name]-[hash].js' },
  );

// A sandboxed preload script is one CommonJS file that can require only Electron.
const buildPreload = () =>
  bundle(
    { input: 'src-main/desktop/preload.ts', platform: 'browser', external: ['electron'] },
    { format: 'cjs', entryFileNames: 'preload.cjs' },
  );

const buildRenderer = () => vite.build({ configFile: 'vite.config.ts' });

// It is served to anyone, so it shares no file with the app's pages.
const buildSignIn = () =>
  vite.build({
    configFile: false,
    root: 'src-renderer/sign-in',
    base: '/sign-in/',
    logLevel: 'warn',
    css: { postcss: {} },
    build: { outDir: '../../dist/sign-in', emptyOutDir: true, assetsInlineLimit: 0 },
  });

function buildDeclarations() {
  const [node, tsc] = packageProgram('typescript', 'tsc');
  if (!run(node, [tsc, '-p', 'tsconfig.types.json'])) stop('The declarations did not build.');
}

rmSync('dist', { recursive: true, force: true });
const results = await Promise.allSettled([
  ...Object.entries(PROGRAMS).map(([name, program]) => buildProgram(name, program)),
  buildSdk(),
  buildPreload(),
  buildRenderer(),
  buildSignIn(),
]);
const failures = results.filter((result) => result.status === 'rejected');
if (failures.length > 0) stop(failures.map((failure) => failure.reason.message).join('\n'));
if (!flags['no-types']) buildDeclarations();
