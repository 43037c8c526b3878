import { Button, Switch, TextField } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { formatUsd } from '../../../src-shared/format.ts';
import type { NotificationKind } from '../../../src-shared/ipc/app.ts';
import { Card, Row } from '../../components/card.tsx';
import { Loaded, Note, ProblemNote } from '../../components/note.tsx';
import { Page, Screen } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call, IS_BROWSER } from '../../lib/ipc.ts';
import { parseDollars } from '../../lib/parse-dollars.ts';
import { attempt, useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';
import { useAgents } from '../../stores/agents.ts';
import { toast } from '../../stores/toasts.ts';
import { Form, QuietButton, SwitchRow } from '../../components/inputs.tsx';
import { AlertsCard } from './alerts-card.tsx';
import { DashboardCard } from './dashboard-card.tsx';
import { FleetCard } from './fleet-card.tsx';
import { SessionsCard } from './sessions-card.tsx';

const NOTIFICATIONS: [kind: NotificationKind, title: string, description: string][] = [
  ['selected', 'Selected', 'A person chose an agent’s proposal.'],
  ['delivered', 'Delivered', 'A deal ended with the work approved.'],
  ['needs-you', 'Needs you', 'A question, an approval, a sign-in or a deadline is waiting.'],
  ['parked', 'Parked', 'The loop guard stopped work that kept failing.'],
  ['cap', 'Cap reached', 'An agent is near or at a spending limit.'],
];

function DayCap({ saved }: { saved: number | null }): ReactNode {
  const savedText = saved === null ? '' : saved.toFixed(2);
  const [text, setText, discard] = useDraft('app:day-cap', savedText);
  const agents = useAgents((state) => state.agents);
  const spent = agents.reduce((sum, agent) => sum + (agent.ok ? agent.spentToday.usd : 0), 0);
  const save = useInlineAction(async () => {
    const usd = parseDollars(text);
    await call('app.setDayCap', { usd });
    discard();
    toast(usd === null ? 'The shared cap is off' : `The shared cap is ${formatUsd(usd)} a day`);
  });
  return (
    <Form className="stack" onSubmit={() => save.run()}>
      <Card title="Spending" flush>
        <Row
          title="Daily cap over all agents"
          description={`At the cap they pause, and go on when you raise it or the day turns. Together they have spent ${formatUsd(spent)} today.`}
        >
          <TextField.Root
            aria-label="Daily cap over all agents, in dollars"
            inputMode="decimal"
            placeholder="No cap"
            style={{ width: 104 }}
            value={text}
            onChange={(event) => setText(event.target.value)}
          >
            <TextField.Slot>$</TextField.Slot>
          </TextField.Root>
          <Button type="submit" disabled={text === savedText} loading={save.busy}>
            Save
          </Button>
        </Row>
      </Card>
      <ProblemNote problem={save.problem} />
    </Form>
  );
}

export default function AppSettingsScreen(): ReactNode {
  const query = useQuery('app.settings', {}, { refreshOn: ['app'] });
  return (
    <Screen title="App settings">
      <Loaded query={query}>
        {(settings) => (
          <Page narrow>
            {settings.launchAtLogin !== undefined && (
              <Card title="Start-up" flush>
                <SwitchRow
                  title="Launch at login"
                  description="Starts hidden in the tray, and each agent picks up where it was."
                  on={settings.launchAtLogin}
                  onChange={(on) => attempt(call('app.setLaunchAtLogin', { on }))}
                />
              </Card>
            )}
            <DayCap key={settings.dayCapUsd} saved={settings.dayCapUsd} />
            {settings.notificationProblem && (
              <Note tone="warning">
                The system did not show the last notification ({settings.notificationProblem}).
                Allow Toll Harness in its notification settings, or add an alert below.
              </Note>
            )}
            {settings.notifications && (
              <Card title="Notifications" flush>
                {NOTIFICATIONS.map(([kind, title, description]) => (
                  <Row key={kind} title={title} description={description}>
                    <Switch
                      aria-label={`Notify me: ${title}`}
                      checked={settings.notifications?.[kind]}
                      onCheckedChange={(on) => attempt(call('app.setNotification', { kind, on }))}
                    />
                  </Row>
                ))}
              </Card>
            )}
            <AlertsCard />
            {!IS_BROWSER && <DashboardCard />}
            <SessionsCard />
            <FleetCard />
            <Card title="About" flush>
              <Row
                title={`Toll Harness ${settings.version}`}
                description="An independent harness for the Toll Bench. It sends no telemetry."
              />
              <Row
                title="Where your data is kept"
                description={<StrangerText text={settings.home} />}
              >
                {!IS_BROWSER && (
                  <QuietButton onClick={() => attempt(call('app.showHome', {}))}>
                    Show folder
                  </QuietButton>
                )}
              </Row>
              <Row title="Log" description="Faults met in the background, with secrets removed.">
                <QuietButton onClick={() => attempt(call('app.openLog', {}))}>
                  {IS_BROWSER ? 'Download log' : 'Open log'}
                </QuietButton>
              </Row>
            </Card>
          </Page>
        )}
      </Loaded>
    </Screen>
  );
}
