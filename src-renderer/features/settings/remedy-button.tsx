import type { ReactNode } from 'react';
import type { Remedy } from '../../../src-shared/onboarding.ts';
import { QuietButton } from '../../components/inputs.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { openAgent } from '../../stores/route.ts';
import { TermsButton } from '../inbox/terms-button.tsx';
import { finishSetup } from '../wizard/finish-setup.ts';

type Opens = NonNullable<Remedy['opens']>;

const LABELS: Partial<Record<Opens, string>> = {
  setup: 'Finish the setup',
  start: 'Start',
  folder: 'Show its folder',
  rail: 'Model settings',
  bench: 'Replace the token',
};

export function RemedyButton(props: { agentId: string; opens: Opens; onDone(): void }): ReactNode {
  const { agentId, opens } = props;
  const done = (): void => props.onDone();
  const action = useAction(async () => {
    if (opens === 'setup') await finishSetup(agentId);
    else if (opens === 'start') await call('agent.start', { agentId }).then(done);
    else if (opens === 'folder') await call('agent.showFolder', { agentId });
    else if (opens !== 'terms') openAgent(agentId, 'settings', { section: opens });
  });
  if (opens === 'terms') return <TermsButton agentId={agentId} onAccepted={done} />;
  return (
    <QuietButton busy={action.busy} onClick={() => action.run()}>
      {LABELS[opens] ?? 'Open the settings'}
    </QuietButton>
  );
}
