import { Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { Verification } from '../../../src-shared/audit.ts';
import { formatCount, plural } from '../../../src-shared/format.ts';
import { CopyButton } from '../../components/code-block.tsx';
import { Note } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import './audit.css';

/** What a check of a journal or of an exported deal found. */
export function VerificationResult({ verification }: { verification: Verification }): ReactNode {
  const { fault, events, parts, artifacts, head, marks, notes, deal } = verification;
  if (fault)
    return (
      <Note tone="problem">
        <StrangerText text={`The chain is broken. ${fault.message}`} />
      </Note>
    );
  const marked = Object.entries(marks).map(
    ([mark, count]) => `${formatCount(count)} marked ${mark}`,
  );
  const counts = [
    ...(deal ? [`${deal.shown} of the deal’s events shown`, `${deal.withheld} withheld`] : []),
    ...marked,
  ];
  return (
    <>
      <Note tone="good">
        {plural(events, 'event')}, {plural(parts, 'prompt part')} and {plural(artifacts, 'file')}{' '}
        match their hashes.
        {counts.length > 0 && <StrangerText text={`${counts.join(', ')}.`} />}
      </Note>
      {notes.map((note) => (
        <Note key={note} tone="warning">
          <StrangerText text={note} lines={3} />
        </Note>
      ))}
      <div>
        <Text size="1" color="gray">
          Chain head, at event {head.seq}
        </Text>
        <Flex gap="3" align="center">
          <span className="chain-hash grow">{head.hash}</span>
          <CopyButton text={`${head.seq} ${head.hash}`} label="Copy the chain head" />
        </Flex>
      </div>
    </>
  );
}
