#!/usr/bin/env node
// The `toll-harness` command: makes sure of the Node version before any of the product loads.
import { existsSync } from 'node:fs';
import module from 'node:module';
import { NODE_TOO_OLD, cachePath, findCachedNode, handOver, isNewEnough } from './node-runtime.js';

function stop(sentence) {
  console.error(sentence);
  process.exit(1);
}

if (isNewEnough(process.versions.node)) {
  const cli = new URL('../dist/cli.js', import.meta.url);
  if (!existsSync(cli)) stop('Toll Harness is not built yet: run `npm run build` in its folder.');
  // The installed command sets this to borrow the app's runtime. Left set, it would break any
  // Electron program that we start.
  delete process.env.ELECTRON_RUN_AS_NODE;
  // Without this, commander takes Electron for a packaged app, whose argv names no script.
  if (process.versions.electron) process.defaultApp = true;
  // Compiled code is kept in the owner's cache: Node's default folder is one that all users share.
  // `init` goes without, because it promises to write nothing when it refuses.
  if (process.argv[2] !== 'init') module.enableCompileCache(cachePath('compiled'));
  import(cli.href);
} else {
  handOver(findCachedNode() || stop(NODE_TOO_OLD), process.argv.slice(1));
}
