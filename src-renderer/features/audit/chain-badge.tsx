import { Button, Flex, Popover } from '@radix-ui/themes';
import { Shield, ShieldAlert, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatTime } from '../../../src-shared/format.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { call } from '../../lib/ipc.ts';
import { JobStatus } from './job-status.tsx';
import { type Check, forgetCheck, recentCheck, rememberCheck } from './recent-checks.ts';
import { useJobResult } from './use-job-result.ts';
import { VerificationResult } from './verification.tsx';

const LOOKS = {
  checking: { label: 'Checking the chain…', color: 'gray', Icon: Shield },
  unchecked: { label: 'Chain not checked', color: 'gray', Icon: Shield },
  intact: { label: 'Chain intact', color: 'green', Icon: ShieldCheck },
  broken: { label: 'Chain broken', color: 'red', Icon: ShieldAlert },
} as const;

async function checkChain(agentId: string, jobId: string): Promise<Check> {
  const recent = recentCheck(agentId, Date.now());
  if (recent) return recent;
  const check = { at: Date.now(), verification: await call('audit.verify', { agentId, jobId }) };
  rememberCheck(agentId, check);
  return check;
}

/** It checks once, as it appears. Give it a `key` to check another agent. */
export function ChainBadge({ agentId }: { agentId: string }): ReactNode {
  const check = useJobResult((jobId) => checkChain(agentId, jobId));
  const result = check.busy || check.problem ? undefined : check.result;
  const verdict = result && (result.verification.ok ? 'intact' : 'broken');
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
          {result && <VerificationResult verification={result.verification} />}
          <Caption>
            Each event carries the hash of the one before it, so a change, a gap or a reordering
            shows. Whoever holds this computer could still rebuild the whole chain: give its head to
            someone else to rule that out.
          </Caption>
          <Flex justify="between" align="center">
            <Caption>{result && `Checked at ${formatTime(result.at)}`}</Caption>
            <SmallButton
              disabled={check.busy}
              onClick={() => {
                forgetCheck(agentId);
                check.run();
              }}
            >
              Check again
            </SmallButton>
          </Flex>
        </Flex>
      </Popover.Content>
    </Popover.Root>
  );
}
