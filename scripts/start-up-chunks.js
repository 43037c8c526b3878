// Left alone, the bundler makes a chunk for every set of lazy imports that share some code, and
// opening an agent then loads about eighty files. Node takes longer to find and link those than to
// run them.
import { join } from 'node:path';
import { root } from './toolchain/shell.js';

function loadedWith(paths, graph) {
  const modules = new Set(paths.map((path) => join(root, path)));
  for (const id of modules) {
    const module = graph.getModuleInfo(id);
    if (!module) throw new Error(`${id} is named as part of a start-up, and is not in its build.`);
    for (const imported of module.importedIds) modules.add(imported);
  }
  return modules;
}

/** One chunk for each stage of a program's start, holding all that no earlier stage has loaded. */
export function startUpChunks(stages) {
  let loads;
  return {
    debugName: 'start-up',
    includeDependenciesRecursively: false,
    name(id, graph) {
      loads ??= stages.map((paths) => loadedWith(paths, graph));
      const stage = loads.findIndex((modules) => modules.has(id));
      return stage < 0 ? null : `stage-${stage + 1}`;
    },
  };
}
