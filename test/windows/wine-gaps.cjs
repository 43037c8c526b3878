// Preloaded by these tests alone, to make up for three things that Windows has and Wine 8 lacks.
const childProcess = process.getBuiltinModule('node:child_process');
const { syncBuiltinESMExports } = process.getBuiltinModule('node:module');
const net = process.getBuiltinModule('node:net');

// Wine refuses TCP keep-alive, and with it the connection.
net.Socket.prototype.setKeepAlive = function () {
  return this;
};
process.binding('tcp_wrap').TCP.prototype.setKeepAlive = () => 0;

// Its taskkill has no /T, so the descendants are named one by one. Wine's own programs are left
// out: their parents have ended, and a process of the tree may have been given such a parent's id.
const { spawnSync } = childProcess;
childProcess.spawnSync = (program, args, options) => {
  if (!/taskkill/i.test(program) || !args.includes('/T')) return spawnSync(program, args, options);
  const query = ['process', 'get', 'Name,ParentProcessId,ProcessId'];
  const rows = [
    ...spawnSync('wmic', query)
      .stdout.toString('utf16le')
      .matchAll(/^(?:cmd|node)\.exe +(\d+) +(\d+)/gm),
  ];
  const tree = new Set([args[args.indexOf('/pid') + 1]]);
  for (const pid of tree) for (const [, parent, child] of rows) if (parent === pid) tree.add(child);
  return spawnSync(program, ['/F', ...[...tree].flatMap((pid) => ['/pid', pid])], options);
};

// Its cmd splits a program's name at a space that a caret escapes, so the name is quoted instead.
const { spawn } = childProcess;
const quoteName = (line) =>
  line.replace(/^"((?:\^.|[^ ^])+\.cmd)/, (_all, name) => `""${name.replace(/\^(.)/g, '$1')}"`);
childProcess.spawn = (program, args, options) =>
  spawn(program, options?.windowsVerbatimArguments ? args.map(quoteName) : args, options);
syncBuiltinESMExports();
