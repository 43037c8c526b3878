import type { ReactNode } from 'react';
import { formatBytes, oneLine } from '../../src-shared/format.ts';
import { type JsonObject, rows } from '../../src-shared/json.ts';
import { Caption } from './caption.tsx';
import { Labelled } from './code-block.tsx';
import { TextNote } from './note.tsx';
import { StrangerText } from './stranger-text.tsx';

const textOf = (value: unknown): string => (typeof value === 'string' ? value.trimEnd() : '');

/** How a command ended, in a word or three. */
export function endingOf(output: JsonObject | null): string {
  if (!output) return 'No result yet';
  if (output.ok === false || typeof output.exit_code !== 'number') return 'Stopped';
  return output.exit_code === 0 ? 'Succeeded' : `Failed with code ${output.exit_code}`;
}

/** A `shell.run` call and its result. A trace or an old journal may hold any shape. */
export function CommandRun(props: { command: string; output: JsonObject | null }): ReactNode {
  const { stdout, stderr, message, note, files } = props.output ?? {};
  const written = rows(files).map(
    ({ path, size }) => `${oneLine(textOf(path), 80)} (${formatBytes(Number(size) || 0)})`,
  );
  const remarks = [
    `${endingOf(props.output)}.`,
    written.length > 0 && `Wrote ${written.join(', ')}.`,
    textOf(note),
  ];
  return (
    <>
      <Labelled label="Command" value={props.command} />
      {textOf(stdout) && <Labelled label="Output" value={textOf(stdout)} />}
      {textOf(stderr) && <Labelled label="Errors" value={textOf(stderr)} />}
      {textOf(message) && <TextNote tone="warning" text={textOf(message)} />}
      <Caption as="div">
        <StrangerText text={remarks.filter(Boolean).join(' ')} />
      </Caption>
    </>
  );
}
