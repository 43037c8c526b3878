import { type ReactNode, useState } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { oneLine } from '../../../src-shared/format.ts';
import type { OperatorStatus } from '../../../src-shared/ipc/timeline.ts';
import { Caption } from '../../components/caption.tsx';
import { Composer } from '../../components/composer.tsx';
import { call } from '../../lib/ipc.ts';
import { useLoad } from '../../lib/use-query.ts';

const FATES = {
  sent: 'Not read yet. The model gets it if the run has another turn.',
  read: 'Read by the model.',
  missed: 'The run ended before the model read it.',
  'passed-on': 'The run ended first, so the deal’s next run gets it.',
};

function hintFor({ run, message }: OperatorStatus, autonomous: boolean): string {
  if (run?.hasAsked) return 'The run waits for your answer to its question.';
  if (autonomous)
    return 'Autonomous runs take no messages, so that their label on the bench stays true.';
  if (run && !run.messaged)
    return 'A message has this run reported as Supported. It cannot be taken back.';
  if (message) return FATES[message];
  return run
    ? 'This run is reported as Supported.'
    : 'You can write to the model while a run is live.';
}

export function OperatorBox(props: {
  agent: AgentSummary;
  run?: string;
  want?: string;
  preferRun?: string;
}): ReactNode {
  const { agent, ...place } = props;
  const agentId = agent.id;
  const [messageSeq, setMessageSeq] = useState<number>();
  const args = { agentId, ...place, messageSeq };
  const { data: status = { run: null, message: null } } = useLoad(
    agentId,
    () => call('operator.status', args),
    [`agent:${agentId}`],
    JSON.stringify(args),
  );
  const { run } = status;
  const autonomous = (run?.mode ?? agent.mode) === 'autonomous';
  const name = oneLine(agent.name, 30);

  async function send(message: string): Promise<void> {
    if (!run)
      throw new InputError(
        'no-live-run',
        'No run is live, so nobody would read this. Send it when one starts.',
      );
    if (run.hasAsked) return call('inbox.answer', { agentId, runId: run.id, answer: message });
    setMessageSeq(await call('operator.message', { agentId, runId: run.id, message }));
  }

  return (
    <div className="operator-box">
      <Composer
        draft={`${agentId}:message`}
        label={`Message ${name}`}
        placeholder={
          run?.hasAsked
            ? `Answer ${name}…`
            : run
              ? `Message ${name} during “${oneLine(run.title, 40)}”…`
              : `Message ${name} during a run…`
        }
        action={run?.hasAsked ? 'Answer' : undefined}
        disabled={autonomous && !run?.hasAsked}
        send={send}
      />
      <Caption as="p" mt="1" role="status">
        {hintFor(status, autonomous)}
      </Caption>
    </div>
  );
}
