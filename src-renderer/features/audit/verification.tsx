import { Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { verdictOn, type Verification } from '../../../src-shared/audit.ts';
import { formatCount, plural } from '../../../src-shared/format.ts';
import { Caption } from '../../components/caption.tsx';
import { CopyButton } from '../../components/code-block.tsx';
import { Note, TextNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import './audit.css';

/** What a check of a journal or of an exported deal found. */
export function VerificationResult({ verification }: { verification: Verification }): ReactNode {
  const { fault, events, parts, artifacts, head, marks, notes, deal } = verification;
  if (fault) return <TextNote tone="problem" text={`The chain is broken. ${fault.message}`} />;
  const marked = Object.entries(marks).map(
    ([mark, count]) => `${formatCount(count)} marked ${mark}`,
  );
  const counts = [
    ...(deal ? [`${deal.shown} of the deal’s events shown`, `${deal.withheld} withheld`] : []),
    ...marked,
  ];
  const [verdict, uncovered] = deal ? verdictOn(deal) : [];
  return (
    <>
      <Note tone="good">
        {verdict && (
          <Text as="div" weight="medium">
            <StrangerText text={verdict} />
          </Text>
        )}
        {plural(events, 'event')}, {plural(parts, 'prompt part')} and {plural(artifacts, 'file')}{' '}
        match their hashes.
        {counts.length > 0 && <StrangerText text={`${counts.join(', ')}.`} />}
      </Note>
      {uncovered && <TextNote text={uncovered} />}
      {notes.map((note) => (
        <TextNote key={note} tone="warning" text={note} lines={3} />
      ))}
      <div>
        <Caption>Chain head, at event {head.seq}</Caption>
        <Flex gap="3" align="center">
          <span className="chain-hash grow">{head.hash}</span>
          <CopyButton text={`${head.seq} ${head.hash}`} label="Copy the chain head" />
        </Flex>
      </div>
    </>
  );
}
