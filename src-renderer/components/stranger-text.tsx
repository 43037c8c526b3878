import { type ReactNode, useState } from 'react';
import { clip, formatCount, oneLine } from '../../src-shared/format.ts';
import { TextButton } from './buttons.tsx';

const FIRST_SHOWN = 4000;
const GROWTH = 5;
const CHARACTERS_PER_LINE = 240;

/** The start of a long text, and a button for more: a megabyte is never laid out unasked. */
export function useLongText(text: string, first = FIRST_SHOWN): [shown: string, more: ReactNode] {
  const [limit, setLimit] = useState(first);
  const more = text.length > limit && (
    <TextButton onClick={() => setLimit(limit * GROWTH)}>
      Show more ({formatCount(text.length - limit)} characters left)
    </TextButton>
  );
  return [clip(text, limit), more];
}

function WholeText({ text }: { text: string }): ReactNode {
  const [shown, more] = useLongText(text);
  return (
    <span className="stranger stranger-whole" dir="auto">
      {shown} {more}
    </span>
  );
}

/** Anyone's words as plain text that stays inside its box. `lines` cuts it off after that many. */
export function StrangerText({ text, lines }: { text: string; lines?: number }): ReactNode {
  if (lines === undefined) return <WholeText text={text} />;
  return (
    <span className="stranger stranger-clamped" style={{ WebkitLineClamp: lines }}>
      <bdi>{oneLine(text, lines * CHARACTERS_PER_LINE)}</bdi>
    </span>
  );
}
