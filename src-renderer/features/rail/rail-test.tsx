import { Flex, Spinner } from '@radix-ui/themes';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { formatDuration, formatUsd, oneLine } from '../../../src-shared/format.ts';
import { type RailTest as Outcome, STEP_TOKENS, whyUnfit } from '../../../src-shared/rails.ts';
import { Caption } from '../../components/caption.tsx';
import { Note, ProblemNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineJob } from '../../lib/use-action.ts';
import { QuietButton } from '../../components/inputs.tsx';
import type { RailTarget } from './rail-status.tsx';

function Findings({ model, milliseconds, cost, found }: Extract<Outcome, { ok: true }>): ReactNode {
  const price = cost.usd && cost.basis === 'metered' ? `, for ${formatUsd(cost.usd)}` : '';
  const answered = `${oneLine(model, 60)} answered in ${formatDuration(milliseconds)}${price}.`;
  const fault = whyUnfit(found);
  if (fault) return <Note tone="warning">{`${answered} ${fault}`}</Note>;
  const sight = found.pictures ? 'and saw the picture' : 'but could not see the picture';
  return (
    <Note tone="good">
      {`It works. ${answered} It took in ${STEP_TOKENS.toLocaleString('en')} tokens and called the tool, ${sight}.`}
    </Note>
  );
}

interface Props {
  target: RailTarget;
  onAddress(address: string): void;
}

/** The address with the ending that most compatible servers want, if it lacks that. */
function withVersion(address = ''): string | undefined {
  const bare = address.trim().replace(/\/+$/, '');
  return bare && !bare.endsWith('/v1') ? `${bare}/v1` : undefined;
}

export function RailTest({ target, onAddress }: Props): ReactNode {
  const [outcome, setOutcome] = useState<Outcome>();
  const test = useInlineJob(async (jobId) => {
    setOutcome(undefined);
    setOutcome(await call('rail.test', { ...target, jobId }));
  });
  const isWrongAddress = outcome?.ok === false && outcome.problem.code === 'wrong_address';
  const likelyAddress = isWrongAddress && withVersion(target.choice.modelUrl);
  const result = useRef<HTMLDivElement>(null);
  useEffect(() => {
    result.current?.scrollIntoView({ block: 'nearest' });
  }, [outcome, test.problem]);
  return (
    <>
      <Flex gap="3" align="center" mt="1">
        <QuietButton onClick={() => (test.busy ? test.cancel() : test.run())}>
          {test.busy && <Spinner />}
          {test.busy ? 'Stop' : 'Test'}
        </QuietButton>
        <Caption>
          {test.busy
            ? 'Waiting for the model…'
            : 'Makes one real call the size of a step. On a paid model that costs a few cents.'}
        </Caption>
      </Flex>
      <div role="status" className="test-result" hidden={!outcome && !test.problem} ref={result}>
        {outcome?.ok && <Findings {...outcome} />}
        <ProblemNote problem={outcome?.ok === false ? outcome.problem : test.problem} />
        {likelyAddress && (
          <Flex mt="2">
            <QuietButton onClick={() => onAddress(likelyAddress)}>Add /v1</QuietButton>
          </Flex>
        )}
      </div>
    </>
  );
}
