// Imports point one way: fronts → host → features → runtime → src-shared.
const FRONTS = '^src-main/(desktop/|cli/|index\\.ts$)';
const FEATURE = '^src-main/(?!(?:desktop|cli|host|runtime)/)([^/]+)/';
const SOURCE = '^src-';
const BASE = ['^src-main/runtime/', '^src-shared/'];

const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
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
      'runtime-imports-only-shared',
      'The runtime declares interfaces and is handed their implementations.',
      { path: '^src-main/runtime/' },
      { path: [SOURCE, 'node_modules/(@types/)?better-sqlite3/'], pathNot: BASE },
    ),
    rule(
      'features-stay-apart',
      'Features meet through interfaces that the host injects.',
      { path: FEATURE },
      { path: SOURCE, pathNot: ['^src-main/$1/', '^src-main/bench/', ...BASE] },
    ),
    rule(
      'bench-has-two-users',
      'Of the features, only market and onboarding talk to the bench.',
      { path: FEATURE, pathNot: '^src-main/(bench|market|onboarding)/' },
      { path: '^src-main/bench/' },
    ),
    rule(
      'host-imports-no-front',
      'The host serves the fronts and knows none of them.',
      { path: '^src-main/host/' },
      { path: FRONTS },
    ),
    rule(
      'fronts-go-through-the-host',
      'The app and the CLI call Harness; only the SDK re-exports features.',
      { path: '^src-main/(desktop|cli)/' },
      { path: SOURCE, pathNot: ['^src-main/$1/', '^src-main/host/', ...BASE] },
    ),
    rule(
      'sdk-imports-no-front',
      'The SDK carries neither the app nor the CLI.',
      { path: '^src-main/index\\.ts$' },
      { path: FRONTS },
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
