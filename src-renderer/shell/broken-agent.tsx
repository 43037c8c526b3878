import { Badge } from '@radix-ui/themes';
import { FolderX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { Card, Row } from '../components/card.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ProblemNote } from '../components/note.tsx';
import { Page, Screen } from '../components/page.tsx';
import { StrangerText } from '../components/stranger-text.tsx';
import { QuietButton } from '../components/inputs.tsx';
import { RemoveAgentButton } from '../features/settings/remove-agent-button.tsx';
import { call } from '../lib/ipc.ts';
import { attempt, useAction } from '../lib/use-action.ts';
import { confirm } from '../stores/confirm.ts';
import { navigate } from '../stores/route.ts';

export default function BrokenAgent({
  entry,
}: {
  entry: Extract<AgentEntry, { ok: false }>;
}): ReactNode {
  const agentId = entry.id;
  const retry = useAction(() => call('agent.start', { agentId }));
  const setAside = useAction(async () => {
    const agreed = await confirm({
      title: 'Begin a new record?',
      body: 'The damaged file is kept in the agent’s folder. The timeline starts empty, and open deals are read again from the bench.',
      action: 'Begin a new record',
    });
    if (agreed) await call('agent.setRecordAside', { agentId });
  });
  return (
    <Screen title={entry.name} badge={<Badge color="red">Cannot be opened</Badge>}>
      <Page narrow>
        <EmptyState compact icon={FolderX} title="This agent’s folder is missing or damaged">
          Nothing in it has been changed, and your other agents are not affected.
        </EmptyState>
        <ProblemNote problem={entry.problem} action={{ label: 'Try again', run: retry.run }} />
        <Card flush>
          {entry.problem.code === 'database_damaged' && (
            <Row
              title="Carry on without its history"
              description="The damaged record is set aside, not deleted."
            >
              <QuietButton onClick={setAside.run}>Begin a new record</QuietButton>
            </Row>
          )}
          <Row title="Look at its folder" description={<StrangerText text={entry.configPath} />}>
            <QuietButton onClick={() => attempt(call('agent.showFolder', { agentId }))}>
              Show folder
            </QuietButton>
          </Row>
          <Row title="The folder has moved" description="Import it from where it is now.">
            <QuietButton onClick={() => navigate({ screen: 'wizard', path: 'import' })}>
              Import folder
            </QuietButton>
          </Row>
          <Row title="You have a backup" description="It brings back the history and the token.">
            <QuietButton onClick={() => navigate({ screen: 'wizard', path: 'restore' })}>
              Restore backup
            </QuietButton>
          </Row>
          <Row title="You no longer need it" description="Take it off the list of agents.">
            <RemoveAgentButton agent={entry} />
          </Row>
        </Card>
      </Page>
    </Screen>
  );
}
