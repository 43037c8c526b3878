import { isCollection, isMap, isNode, isSeq, type Document } from 'yaml';
import type { AgentConfig } from '../../src-shared/config.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { replaceFile } from '../system/atomic-write.ts';
import { resolveConfigPath, settingsOf, versionOf } from './load.ts';
import { ConfigSource, readConfigSource, version2Key, type KeyPath } from './source.ts';

/** The settings to change, nested as in the file. Null removes a key; a list replaces the list. */
export type ConfigChanges = Changes<AgentConfig>;

type Changes<Value> = Value extends readonly unknown[]
  ? Readonly<Value>
  : Value extends object
    ? { [Key in keyof Value]?: Changes<Value[Key]> | null }
    : Value;

type Edit = [key: KeyPath, value: unknown];

export const YAML_STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/**
 * Changes the named keys and leaves the rest of the file as it is, comments and unknown keys
 * included. Nothing is written unless the result loads.
 */
export function saveAgentConfig(configPath: string, changes: ConfigChanges): AgentConfig {
  const source = readConfigSource(resolveConfigPath(configPath));
  const before = source.document.toString(YAML_STYLE);
  const edits = [...leaves(changes, [])];
  if (versionOf(source) === 2) {
    if (edits.length > 0) edits.push([['agent', 'id'], settingsOf(source).agent?.id]);
    for (const edit of edits) edit[0] = version2Key(edit[0]);
  }
  for (const [key, value] of [...edits, ...copiesOfIdentity(changes, source.document)]) {
    apply(source.document, key, value);
  }
  const text = source.document.toString(YAML_STYLE);
  const config = settingsOf(new ConfigSource(source.path, text));
  if (text !== before) replaceFile(source.path, text);
  return config;
}

function* leaves(changes: JsonObject, parent: KeyPath): Generator<Edit> {
  for (const [name, value] of Object.entries(changes)) {
    if (isObject(value)) yield* leaves(value, [...parent, name]);
    else if (value !== undefined) yield [[...parent, name], value];
  }
}

/** A version 1 file repeats parts of the identity, and Python refuses one where they differ. */
function copiesOfIdentity({ agent, runtime }: ConfigChanges, document: Document): Edit[] {
  const autonomy = agent?.mode?.toLowerCase() ?? runtime?.autonomy ?? undefined;
  const mode = autonomy && (autonomy === 'supported' ? 'Supported' : 'Autonomous');
  const copies: Edit[] = [
    [['agent', 'mode'], mode],
    [['runtime', 'autonomy'], autonomy],
    [['benchmark', 'autonomy'], autonomy?.toUpperCase()],
    [['benchmark', 'company'], agent?.company],
    [['benchmark', 'intelligence'], agent?.intelligence],
    [['benchmark', 'harness'], agent?.harness],
  ];
  return copies.filter(([key, value]) => value && document.hasIn(key));
}

function apply(document: Document, key: KeyPath, value: unknown): void {
  if (value === null) {
    if (document.hasIn(key)) document.deleteIn(key);
    return;
  }
  for (let depth = 1; depth < key.length; depth++) {
    const parentKey = key.slice(0, depth);
    const parent = document.getIn(parentKey, true);
    if (isMap(parent)) continue;
    // A blank section, or one that is an alias of another, becomes a section of its own.
    const inherited: unknown = isNode(parent) ? parent.toJS(document) : undefined;
    document.setIn(parentKey, document.createNode(isObject(inherited) ? inherited : {}));
  }
  const old = document.getIn(key, true);
  if (isNode(old) && JSON.stringify(old.toJS(document)) === JSON.stringify(value)) return;
  const node = document.createNode(value);
  if (isSeq(old) && isSeq(node)) {
    // An entry that stays keeps its node, and so its comments.
    const asText = (item: unknown): string => JSON.stringify(item);
    node.items = node.items.map(
      (item) => old.items.find((was) => asText(was) === asText(item)) ?? item,
    );
  }
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  if (isCollection(old) && isCollection(node)) node.flow = old.flow;
  document.setIn(key, node);
}
