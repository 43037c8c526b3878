import { Button, Flex, Popover, Text } from '@radix-ui/themes';
import { Shield, ShieldAlert, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../lib/ipc.ts';
import { JobStatus } from './job-status.tsx';
import { useJobResult } from './use-job-result.ts';
import { VerificationResult } from './verification.tsx';

const LOOKS = {
  checking: { label: 'Checking the chain…', color: 'gray', Icon: Shield },
  unchecked: { label: 'Chain not checked', color: 'gray', Icon: Shield },
  intact: { label: 'Chain intact', color: 'green', Icon: ShieldCheck },
  broken: { label: 'Chain broken', color: 'red', Icon: ShieldAlert },
} as const;

function Badge({ agentId }: { agentId: string }): ReactNode {
  const check = useJobResult((jobId) => call('audit.verify', { agentId, jobId }));
  const result = check.busy || check.problem ? undefined : check.result;
  const verdict = result && (result.ok ? 'intact' : 'broken');
  const { label, color, Icon } = LOOKS[verdict ?? (check.busy ? 'checking' : 'unchecked')];
  return (
    <Popover.Root>
      <Popover.Trigger>
        <Button size="1" variant="soft" color={color} highContrast={verdict !== undefined}>
          <Icon size={13} /> {label}
        </Button>
      </Popover.Trigger>
      <Popover.Content width="400px" align="end" aria-label="The chain">
        <Flex direction="column" gap="3">
          <JobStatus job={check} />
          {result && <VerificationResult verification={result} />}
          <Text size="1" color="gray">
            Each event carries the hash of the one before it, so a change, a gap or a reordering
            shows. Whoever holds this computer could still rebuild the whole chain: give its head to
            someone else to rule that out.
          </Text>
          <Flex justify="end">
            <Button
              size="1"
              variant="soft"
              color="gray"
              disabled={check.busy}
              onClick={() => check.run()}
            >
              Check again
            </Button>
          </Flex>
        </Flex>
      </Popover.Content>
    </Popover.Root>
  );
}

export function ChainBadge({ agentId }: { agentId: string }): ReactNode {
  return <Badge key={agentId} agentId={agentId} />;
}
