// What a program written against this product can name. Run as a program, it adds what is new to
// promised.txt, and removes nothing.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import ts from 'typescript';
import { z } from 'zod';
import { createProgram } from '../../../src-main/cli/program.ts';
import { BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import { agentConfig } from '../../../src-shared/config.ts';
import { commands } from '../../../src-shared/ipc/index.ts';
import { TOOL_CATALOGUE } from '../../../src-shared/tools.ts';

const PROMISED = new URL('./promised.txt', import.meta.url);
const DECLARATIONS = new URL('../../../dist/types/src-main/index.d.ts', import.meta.url);

/** These hand out objects whose classes the SDK does not export by name. */
const OPENED_ONE_LEVEL = ['Agent', 'Harness'];

/** Each export of the built SDK and each of its members, with its type. */
export function sdkTypes() {
  const entry = fileURLToPath(DECLARATIONS);
  const program = ts.createProgram([entry], {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2024,
    strict: true,
    types: ['node'],
  });
  const checker = program.getTypeChecker();
  const flags =
    ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
  const found = new Map<string, string>();
  const isOurs = (symbol: ts.Symbol) =>
    symbol.declarations?.some((each) => each.getSourceFile().fileName.includes('/dist/types/'));

  function addMembers(name: string, type: ts.Type, levels: number) {
    for (const member of checker.getPropertiesOfType(type).filter(isOurs)) {
      const modifiers = ts.getCombinedModifierFlags(member.declarations![0]!);
      if (member.name.startsWith('#') || modifiers & ts.ModifierFlags.Private) continue;
      const own = checker.getTypeOfSymbol(member);
      // A member that a symbol names ends in a number that differs from run to run.
      found.set(
        `${name}.${member.name.replace(/@\d+$/, '')}`,
        checker.typeToString(own, undefined, flags),
      );
      if (levels > 1) addMembers(`${name}.${member.name}`, own, levels - 1);
    }
  }

  const module = checker.getSymbolAtLocation(program.getSourceFile(entry));
  for (const exported of checker.getExportsOfModule(module)) {
    const { name } = exported;
    const symbol =
      exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const isType = symbol.flags & ts.SymbolFlags.Type;
    const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
    const spelled = type.isUnion() ? flags | ts.TypeFormatFlags.InTypeAlias : flags;
    found.set(
      name,
      isOurs(symbol) ? checker.typeToString(type, undefined, spelled) : 'from a package',
    );
    if (isType) addMembers(name, type, OPENED_ONE_LEVEL.includes(name) ? 2 : 1);
  }
  return new Map([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function everyCommand(
  command: Command = createProgram(),
  path = 'toll-harness',
): [string, Command][] {
  return [
    [path, command],
    ...command.commands.flatMap((sub) => everyCommand(sub, `${path} ${sub.name()}`)),
  ];
}

export function everyHelp() {
  let text = '';
  for (const [path, command] of everyCommand()) {
    text += `\n$ ${path} --help\n`;
    const output = {
      writeOut: (part) => (text += part),
      getOutHelpWidth: () => 100,
      getOutHasColors: () => false,
    };
    command.configureOutput(output).outputHelp();
  }
  return text;
}

function keysOf(schema, path = ''): string[] {
  const { properties = {}, additionalProperties: values } = schema;
  const inner = Object.entries({ ...properties, ...(values?.properties && { '*': values }) });
  return inner.flatMap(([key, value]) => [path + key, ...keysOf(value, `${path}${key}.`)]);
}

export async function currentNames(types = sdkTypes()) {
  const values = await import(new URL('../../../dist/index.js', import.meta.url).href);
  const cli = everyCommand().flatMap(([path, command]) => [
    ...[path, ...command.aliases().map((alias) => `${path} as ${alias}`)],
    ...command.registeredArguments.map((argument) => `${path} <${argument.name()}>`),
    ...command.options
      .flatMap(({ long, short }) => [long, short].filter(Boolean))
      .map((flag) => `${path} ${flag}`),
  ]);
  const groups = {
    export: Object.keys(values),
    type: [...types.keys()],
    command: cli,
    // The loader works out this one, and no file sets it.
    setting: keysOf(z.toJSONSchema(agentConfig, { io: 'input' })).filter(
      (key) => key !== 'runtime.max_iterations_set',
    ),
    tool: [...TOOL_CATALOGUE.map(({ name }) => name), ...BENCH_TOOLS],
    api: Object.keys(commands),
  };
  return Object.entries(groups).flatMap(([kind, names]) => names.map((name) => `${kind} ${name}`));
}

export function promisedNames() {
  return existsSync(PROMISED) ? readFileSync(PROMISED, 'utf8').trim().split('\n') : [];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const names = new Set([...promisedNames(), ...(await currentNames())]);
  writeFileSync(PROMISED, `${[...names].sort().join('\n')}\n`);
}
