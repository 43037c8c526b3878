// Imports point down these layers. Folders of one layer may import each other, but in no cycle.
const FRONTS = ['cli', 'desktop', 'sdk', 'index'];
const WORKFLOWS = ['setup', 'settings', 'backup', 'rehearsal', 'doctor'];
const FEATURES = ['market', 'audit', 'learning', 'python-import', 'service', 'updates', 'alerts'];
const PARTS = ['rails', 'capabilities', 'controls', 'bench', 'store', 'config', 'practice'];
const LAYERS = [
  FRONTS,
  ['serve'],
  ['api'],
  WORKFLOWS,
  ['host'],
  FEATURES,
  ['core'],
  PARTS,
  ['runtime'],
  ['system'],
];

/** Entries besides `index.ts`, for code that must not load with the rest of its folder. */
const LAZY_ENTRIES = [
  'alerts/channels',
  'alerts/heartbeat',
  'alerts/sender',
  'audit/audit',
  'audit/record/open-record',
  'audit/trace-viewer',
  'audit/traces/index',
  'doctor/module-check',
  'market/account/mailbox-check',
  'market/account/mailbox-status',
  'market/account/market-bench',
  'market/deals/market-import',
  'python-import/import-secrets',
  'python-import/python-setup',
  'rehearsal/demo-bench',
  'settings/bedrock',
  'updates/updates',
];

/** These open databases that are not ours. */
const OTHER_DATABASES = ['python-import/old-database'];

const SOURCE = '^src-';

const inside = (...folders) => `^src-main/(${folders.join('|')})(/|\\.ts$)`;
const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.map((layer, depth) =>
      rule(
        'layers-point-down',
        'A folder imports its own layer and those below it.',
        { path: inside(...layer) },
        { path: '^src-main/', pathNot: inside(...LAYERS.slice(depth).flat()) },
      ),
    ),
    rule(
      'every-folder-has-a-layer',
      'A new top folder goes into the list of layers.',
      { path: '^src-main/', pathNot: inside(...LAYERS.flat()) },
      {},
    ),
    rule(
      'through-the-entry',
      'A feature or a workflow is imported through its index.ts, or a listed lazy entry.',
      { path: '^src-main/([^/]+)' },
      {
        path: inside(...FEATURES, ...WORKFLOWS),
        pathNot: ['^src-main/$1/', '^src-main/[^/]+/index\\.ts$', inside(...LAZY_ENTRIES)],
      },
    ),
    {
      ...rule(
        'no-folder-cycles',
        'Top folders form no cycle.',
        { path: '^src-main/[^/]+$' },
        { circular: true },
      ),
      scope: 'folder',
    },
    rule(
      'fronts-use-the-api',
      'The app, the CLI and the served dashboard parse, call and show.',
      { path: inside('cli', 'desktop', 'serve') },
      { path: '^src-main/', pathNot: ['^src-main/$1/', inside('serve', 'api', 'system')] },
    ),
    rule(
      'practice-stands-alone',
      'It shares no code with the client, so that a misreading of the protocol is not made twice.',
      { path: inside('practice') },
      { path: '^src-main/', pathNot: inside('practice', 'runtime', 'system') },
    ),
    rule(
      'parts-stay-apart',
      'Parts meet through the interfaces of the runtime.',
      { path: inside(...PARTS), pathNot: inside('practice') },
      { path: inside(...PARTS), pathNot: '^src-main/$1/' },
    ),
    rule(
      'lines-stay-apart',
      'A line knows neither the other line nor the worker that drives it.',
      { path: '^src-main/market/(attention|items)/' },
      { path: '^src-main/market/(attention|items|worker)/', pathNot: '^src-main/market/$1/' },
    ),
    rule(
      'sqlite-only-in-stores',
      'Everything else is handed a Database.',
      { path: SOURCE, pathNot: inside('store', 'practice', 'core/fleet', ...OTHER_DATABASES) },
      { path: 'node_modules/(@types/)?better-sqlite3/' },
    ),
    rule('no-cycles', 'Modules form no cycle.', {}, { circular: true }),
    rule('resolvable', 'Every import exists.', {}, { couldNotResolve: true }),
    rule(
      'shared-stands-alone',
      'src-shared imports no other source folder.',
      { path: '^src-shared/' },
      { path: '^src-(main|renderer)/' },
    ),
    rule(
      'no-node-in-the-window',
      'What the renderer can load uses nothing from Node.',
      { path: '^src-(shared|renderer)/' },
      { dependencyTypes: ['core'] },
    ),
    rule(
      'renderer-imports-only-shared',
      'The renderer reaches the main process through the IPC contract.',
      { path: '^src-renderer/' },
      { path: '^src-main/' },
    ),
    rule(
      'main-imports-no-renderer',
      'What both sides need belongs in src-shared.',
      { path: '^src-main/' },
      { path: '^src-renderer/' },
    ),
    rule(
      'sdk-imports-no-front',
      'The SDK carries neither the app nor the CLI.',
      { path: inside('index', 'sdk') },
      { path: inside('cli', 'desktop', 'serve') },
    ),
    rule(
      'electron-only-in-desktop',
      'The core runs the same without Electron.',
      { path: SOURCE, pathNot: '^src-main/desktop/' },
      { path: 'node_modules/electron/' },
    ),
    rule(
      'no-development-packages-at-run-time',
      'An installed copy has only the packages under "dependencies", and perhaps an optional peer.',
      { path: '^src-(main|shared)/' },
      {
        dependencyTypes: ['npm-dev', 'npm-no-pkg'],
        dependencyTypesNot: ['type-only', 'npm'],
        pathNot: 'node_modules/(electron|@types|@strands-agents)/',
      },
    ),
    rule(
      'no-tests-in-the-product',
      'Sources import no test or build code.',
      { path: SOURCE },
      { path: '^(test|scripts)/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    preserveSymlinks: true,
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
      mainFields: ['module', 'main'],
    },
  },
};
