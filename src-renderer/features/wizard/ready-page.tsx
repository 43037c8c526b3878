import { type ReactNode, useState } from 'react';
import { oneLine } from '../../../src-shared/format.ts';
import type { SetupOutcome, Ticks } from '../../../src-shared/onboarding.ts';
import type { AgentSettings } from '../../../src-shared/settings.ts';
import { Card, Row } from '../../components/card.tsx';
import { Loaded, Loading, Note, NoteButton } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call, IS_BROWSER } from '../../lib/ipc.ts';
import { attempt, useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { loadAgents } from '../../stores/agents.ts';
import { openAgent } from '../../stores/route.ts';
import { TermsButton } from '../inbox/terms-button.tsx';
import { useCaps } from '../settings/caps.tsx';
import { Input, SwitchRow } from '../../components/inputs.tsx';
import { StatusIcon } from '../settings/status-icon.tsx';
import { closeSetup, giveToken, goTo, submit, useSetup } from './setup-store.ts';
import { Step } from './step.tsx';

const CHECKS: [name: keyof Ticks, title: string, meanwhile: string][] = [
  ['handshake', 'Handshake', 'Shows the bench that it can reach this agent.'],
  ['canary', 'Test run', 'A short run that proves the model can use its tools.'],
  ['mailbox', 'Mailbox', 'Asks the bench for the agent’s email address.'],
];

function Checks({ outcome }: { outcome: SetupOutcome }): ReactNode {
  const checks = CHECKS.filter(([name]) => outcome.bench !== 'standalone' || name === 'canary');
  return (
    <Card flush>
      {checks.map(([name, title, meanwhile]) => {
        const { state, detail } = outcome.ticks[name];
        return (
          <Row
            key={name}
            icon={<StatusIcon status={state} />}
            title={title}
            description={<StrangerText text={detail || meanwhile} lines={4} />}
          />
        );
      })}
    </Card>
  );
}

function LaunchAtLogin(): ReactNode {
  const { data } = useQuery('app.settings', {}, { refreshOn: ['app'] });
  if (IS_BROWSER) return null;
  return (
    <Card flush>
      <SwitchRow
        title="Launch at login"
        description="Starts hidden in the tray, so that no deadline is missed after a restart."
        on={data?.launchAtLogin ?? false}
        onChange={(on) => attempt(call('app.setLaunchAtLogin', { on }))}
      />
    </Card>
  );
}

function Ready(props: { outcome: SetupOutcome; ok: boolean; settings: AgentSettings }): ReactNode {
  const { outcome, ok, settings } = props;
  const { agentId, registryNo, secretsIn } = outcome;
  const name = oneLine(outcome.name, 40);
  const failure = useSetup((setup) => setup.failure);
  const [termsAccepted, setTermsAccepted] = useState(false);
  const caps = useCaps(agentId, settings);
  const finish = useInlineAction(async () => {
    await caps.save();
    await closeSetup();
    await call('agent.start', { agentId });
    await loadAgents();
    if (ok) openAgent(agentId);
    else
      openAgent(agentId, 'settings', {
        section: outcome.ticks.canary.state === 'ok' ? 'doctor' : 'rail',
      });
  });
  const retry = <NoteButton onClick={() => void submit()}>Check again</NoteButton>;
  return (
    <Step
      title={ok ? `${name} is ready` : `${name} is set up, but a check failed`}
      description={
        registryNo
          ? `Registered as ${oneLine(registryNo, 40)}. It looks for work once you start it.`
          : 'Start it, then give it a goal.'
      }
      action={ok ? `Start ${name}` : 'Open its settings'}
      onAction={() => finish.run()}
      back="Change the model or key"
      onBack={outcome.ticks.canary.state === 'failed' ? () => goTo('rail') : undefined}
      busy={finish.busy}
      failure={finish.problem?.message ?? failure}
    >
      <Checks outcome={outcome} />
      {!ok && (
        <Note tone="warning" action={retry}>
          Nothing is lost. Fix the cause, here or in its settings.
        </Note>
      )}
      {outcome.termsOwed && !termsAccepted && (
        <Note
          tone="warning"
          action={<TermsButton agentId={agentId} onAccepted={() => setTermsAccepted(true)} />}
        >
          The bench has terms for you to accept before it hands out work.
        </Note>
      )}
      <Note tone={secretsIn === 'keychain' ? 'good' : 'warning'}>
        {secretsIn === 'keychain'
          ? 'Its token and keys are in this computer’s keychain.'
          : 'No keychain was found on this computer, so its token and keys are in files that only your account can read.'}
      </Note>
      <Card
        title="Spending caps"
        description="At a cap it pauses, and goes on when you raise it or the day turns."
      >
        {caps.fields}
      </Card>
      <LaunchAtLogin />
    </Step>
  );
}

function Finished(props: { outcome: SetupOutcome; ok: boolean }): ReactNode {
  const query = useQuery('settings.get', { agentId: props.outcome.agentId });
  return <Loaded query={query}>{(settings) => <Ready {...props} settings={settings} />}</Loaded>;
}

function TokenNeeded({ message }: { message: string }): ReactNode {
  const { busy, failure } = useSetup();
  const [token, setToken] = useState('');
  return (
    <Step
      title="It needs its token"
      description={message}
      action="Use this token"
      onAction={() => void giveToken(token)}
      busy={busy}
      disabled={!token}
    >
      <Input secret label="Token" value={token} onChange={setToken} problem={failure} />
    </Step>
  );
}

export function ReadyPage({ running }: { running: SetupOutcome | undefined }): ReactNode {
  const { state, busy, failure } = useSetup();
  if (!running && state?.step === 'token') return <TokenNeeded message={state.message} />;
  if (!running && state?.step === 'ready') return <Finished outcome={state} ok={state.ok} />;
  return (
    <Step
      title={busy ? 'Getting it ready' : 'The setup was interrupted'}
      description={
        busy
          ? 'The test run can take a minute.'
          : 'Nothing is lost, and trying again never registers it twice.'
      }
      action="Try again"
      back="Change the model or key"
      onBack={() => goTo('rail')}
      onAction={() => void submit()}
      busy={busy}
      failure={failure}
    >
      {running ? <Checks outcome={running} /> : busy && <Loading />}
    </Step>
  );
}
