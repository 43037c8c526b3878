import { Flex, Progress, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { Job } from '../lib/use-action.ts';
import { GrayButton } from './buttons.tsx';

/** A running job's progress with its Cancel button. Shows nothing while it is not running. */
export function JobProgress(props: {
  job: Pick<Job<never[]>, 'busy' | 'progress' | 'cancel'>;
}): ReactNode {
  const { job } = props;
  if (!job.busy) return null;
  const { label = 'Starting…', done, total } = job.progress ?? {};
  const value = total && done !== undefined ? Math.min(100, (100 * done) / total) : undefined;
  return (
    <Flex align="center" gap="4">
      <Flex direction="column" gap="2" className="grow">
        <Text size="2" color="gray" truncate>
          {label}
        </Text>
        <Progress size="1" value={value} aria-label={label} />
      </Flex>
      <GrayButton onClick={() => job.cancel()}>Cancel</GrayButton>
    </Flex>
  );
}
