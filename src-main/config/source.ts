import { readFileSync, statSync } from 'node:fs';
import { LineCounter, isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Document, YAMLError } from 'yaml';
import { InputError, codeOf, messageOf } from '../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { decodeUtf8OrAnsi, utf16Of } from '../system/saved-text.ts';

export type KeyPath = readonly (string | number)[];

const LARGEST_FILE_BYTES = 1024 * 1024;
const MOST_ALIASES = 100;

/** One `agent.yaml` as it was written: its values, and where each of them stands. */
export class ConfigSource {
  readonly path: string;
  readonly document: Document;
  readonly values: JsonObject;
  readonly #lines = new LineCounter();

  constructor(path: string, text: string) {
    this.path = path;
    this.document = parseDocument(text.replace(/\r\n?/g, '\n'), {
      lineCounter: this.#lines,
      merge: true,
      // Saved text gets the quotes that the Python harness's YAML 1.1 needs, as around "no".
      compat: 'yaml-1.1',
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'error',
    });
    const [error] = this.document.errors;
    if (error) throw this.#problemAt(error.pos[0], describeSyntax(error));
    this.#refuseConflictingKeys();
    this.values = this.#readValues();
  }

  /** The characters that were typed for a plain value, which tell `4.10` from `4.1`. */
  spelling(key: KeyPath): string | undefined {
    const node = this.document.getIn(key, true);
    return isScalar(node) ? node.source : undefined;
  }

  /** The one line that the owner reads: file, line, key, and what to do. */
  problem(key: KeyPath, sentence: string): InputError {
    const isRenamed = Number(this.values.version) === 2 && !this.document.hasIn(key);
    const written = isRenamed ? version2Key(key) : key;
    return this.#problemAt(this.#offsetOf(written), `${keyName(written)} ${sentence}`);
  }

  #problemAt(offset: number | undefined, sentence: string): InputError {
    const line = offset === undefined ? '' : `, line ${this.#lines.linePos(offset).line}`;
    return configError(`${this.path}${line}: ${sentence}`);
  }

  /** Where the key stands, or else its nearest parent. */
  #offsetOf(key: KeyPath): number | undefined {
    let node: unknown = this.document.contents;
    let offset: number | undefined;
    for (const part of key) {
      const pair = isMap(node) ? node.items.find((item) => String(item.key) === part) : undefined;
      const item: unknown = isSeq(node) ? node.items[Number(part)] : undefined;
      const place = pair?.key ?? item;
      if (!isNode(place)) break;
      offset = place.range?.[0];
      node = pair ? pair.value : item;
    }
    return offset;
  }

  #refuseConflictingKeys(): void {
    visit(this.document, {
      Map: (_, map) => {
        const seen = new Map<string, unknown>();
        for (const { key, value } of map.items) {
          if (!isScalar(key) || typeof key.value !== 'string') continue;
          if (seen.has(key.value) && String(seen.get(key.value)) !== String(value)) {
            const sentence = `${key.value} is given twice with different values. Keep one of them.`;
            throw this.#problemAt(key.range?.[0], sentence);
          }
          seen.set(key.value, value);
        }
      },
    });
  }

  #readValues(): JsonObject {
    let values: unknown;
    try {
      values = this.document.toJS({ maxAliasCount: MOST_ALIASES });
      // An alias inside its own anchor makes a value without end.
      JSON.stringify(values);
    } catch (error) {
      const cause = /unresolved/i.test(messageOf(error))
        ? 'an alias (*name) has no anchor. Put quotes around a value that starts with *.'
        : 'its aliases (*name) expand too far. Write the values out instead.';
      throw this.#problemAt(undefined, cause);
    }
    if (isObject(values)) return values;
    throw this.#problemAt(
      undefined,
      'it holds no settings. Start it with "version: 1", or make one with `toll-harness init`.',
    );
  }
}

/** Where a version 2 file keeps a setting. Python 1.x would take `toll_bench` for a 0.x file. */
export function version2Key(key: KeyPath): KeyPath {
  const [section, name, ...rest] = key;
  if (section === 'storage' && name === 'directory') return ['storage'];
  if (section !== 'toll_bench' || name === undefined) return key;
  return ['bench', name === 'base_url' ? 'url' : name, ...rest];
}

export function readConfigSource(path: string): ConfigSource {
  const text = decode(readBytes(path), path);
  try {
    return new ConfigSource(path, text);
  } catch (error) {
    if (error instanceof RangeError) throw configError(`${path}: it is nested too deeply to read.`);
    throw error;
  }
}

export function keyName(key: KeyPath): string {
  return key
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : index ? `.${part}` : part))
    .join('');
}

function configError(message: string): InputError {
  return new InputError('bad_config', message.replace(/\s*\n\s*/g, ' '));
}

function readBytes(path: string): Buffer {
  let refusal: string;
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= LARGEST_FILE_BYTES) return readFileSync(path);
    refusal = stats.isFile()
      ? 'it is larger than 1 MiB, which no agent.yaml is. Check that this is the right file.'
      : 'it is not a file. Name the agent.yaml, or the folder that holds it.';
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') {
      throw new InputError(
        'config_missing',
        `${path}: no such file. Check the path, or make an agent with \`toll-harness init\`.`,
      );
    }
    refusal = `it cannot be read (${codeOf(error) ?? messageOf(error)}). Check its permissions.`;
  }
  throw configError(`${path}: ${refusal}`);
}

/** UTF-8, UTF-16 with or without a byte-order mark, or else what Notepad calls "ANSI". */
function decode(bytes: Buffer, path: string): string {
  const utf16 = utf16Of(bytes);
  const text = utf16 ? new TextDecoder(utf16).decode(bytes) : decodeUtf8OrAnsi(bytes);
  if (text.includes('\0') || (utf16 && text.includes('\ufffd')))
    throw configError(`${path}: it is not a text file. Save it as UTF-8.`);
  return withoutPasteMarks(text);
}

/** Text copied from a web page or a chat brings no-break spaces and a code fence along. */
function withoutPasteMarks(text: string): string {
  return text
    .replace(/^[ \u00a0]*(-\u00a0+)?([\w.-]+:\u00a0+)?/gm, (start) =>
      start.replaceAll('\u00a0', ' '),
    )
    .replace(/^```\w*[ \r]*$/gm, '');
}

function describeSyntax(error: YAMLError): string {
  const fixes: Partial<Record<YAMLError['code'], string>> = {
    TAB_AS_INDENT: 'Indent with spaces.',
    BAD_DQ_ESCAPE: 'Put single quotes around a Windows path.',
    BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that holds ": ".',
    MULTIPLE_DOCS: 'Keep one agent in one file, with no second "---".',
  };
  const fix = fixes[error.code] ?? 'Check the indentation, brackets and quotes there.';
  const cause = error.code === 'MULTIPLE_DOCS' ? 'it holds several documents' : error.message;
  return `this is not valid YAML (${cause}). ${fix}`;
}
