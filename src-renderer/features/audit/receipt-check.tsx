import { Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { ArgsOf } from '../../../src-shared/ipc/index.ts';
import { TextNote } from '../../components/note.tsx';
import { useQuery } from '../../lib/use-query.ts';

const STANDINGS = {
  scored: 'It counts towards its bench’s scores.',
  unscored: 'It is published, but not scored.',
  legacy: 'It is a legacy row, which cannot be scored.',
  faulty: 'It is left out of its bench’s scores.',
};

export function ReceiptCheck(deal: ArgsOf<'record.checkReceipt'>): ReactNode {
  const { data: check, problem } = useQuery('record.checkReceipt', deal, { refreshOn: [] });
  if (problem) return <Text color="gray">Cannot check it now. {problem.message}</Text>;
  if (!check) return null;
  const errors = check.standing === 'legacy' ? [] : check.errors;
  return (
    <>
      <Text as="p" color="gray">
        {STANDINGS[check.standing]} {check.ledger.message}
      </Text>
      {errors.length > 0 && (
        <TextNote
          tone="warning"
          text={`The row does not follow the scoring rules: ${errors.join('; ')}.`}
        />
      )}
    </>
  );
}
