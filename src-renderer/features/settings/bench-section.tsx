import { Button } from '@radix-ui/themes';
import { Landmark } from 'lucide-react';
import type { ReactNode } from 'react';
import { Card, Facts, Row } from '../../components/card.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Loading } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction, useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';
import { navigate } from '../../stores/route.ts';
import { toast } from '../../stores/toasts.ts';
import { Form, Input, Menu, QuietButton } from '../../components/inputs.tsx';
import { HeartbeatCard } from './heartbeat-card.tsx';
import { MailThreads } from './mail-threads.tsx';
import { mayReplaceSetup } from '../wizard/finish-setup.ts';
import { changeNow, draftKey, type SectionProps } from './section.tsx';

const LINES = [
  { value: 'auto', title: 'Find out' },
  { value: 'attention', title: 'Attention line' },
  { value: 'items', title: 'Item line' },
] as const;

const DEAL_LIMITS = [1, 2, 3, 4, 5, 8, 10, 15, 20, 50];

function GoLiveButton({ agentId }: { agentId: string }): ReactNode {
  const goLive = useAction(async () => {
    if (!(await mayReplaceSetup('Go live'))) return;
    await call('wizard.goLive', { agentId });
    navigate({ screen: 'wizard', path: 'new' });
  });
  return <Button onClick={() => goLive.run()}>Go live</Button>;
}

function Token({ agentId }: { agentId: string }): ReactNode {
  const [token, setToken] = useDraft(draftKey(agentId, 'bench', 'token'), '', { inMemory: true });
  const replace = useInlineAction(async () => {
    await call('settings.replaceToken', { agentId, token });
    setToken('');
    toast('The bench accepts the new token');
  });
  return (
    <Card
      title="Token"
      description="If the bench no longer accepts its token, get a new one on the bench’s site. The agent keeps its name and record."
    >
      <Form onSubmit={() => replace.run()}>
        <Input
          secret
          label="New token"
          value={token}
          onChange={setToken}
          problem={replace.problem?.message}
          action={
            <QuietButton disabled={!token} busy={replace.busy} onClick={() => replace.run()}>
              Replace
            </QuietButton>
          }
        />
      </Form>
    </Card>
  );
}

export function BenchSection({ agent, settings }: SectionProps): ReactNode {
  const { data: notices } = useQuery('inbox.list', { agentId: agent.id });
  const isRejected = notices?.some(({ kind }) => kind === 'token');
  if (!notices) return <Loading />;
  if (agent.bench === 'standalone' && !isRejected) {
    return (
      <EmptyState
        icon={Landmark}
        title="This agent contacts no bench"
        actions={
          <QuietButton onClick={() => navigate({ screen: 'wizard', path: 'new' })}>
            Set up another agent
          </QuietButton>
        }
      >
        It works only on the goals that you give it. To take on people’s wants, set up an agent on
        the Practice Bench or the Toll Bench.
      </EmptyState>
    );
  }
  const token = <Token agentId={agent.id} />;
  const isPractice = agent.bench === 'practice';
  const limits = [...new Set([...DEAL_LIMITS, settings.maxOpenDeals])]
    .sort((a, b) => a - b)
    .map(String);
  const line = (text: string | null): ReactNode => text && <StrangerText text={text} lines={1} />;
  return (
    <Page narrow title="Bench" description="Where it finds work, and how much it takes on.">
      {isRejected && token}
      <Card
        title={isPractice ? 'Practice Bench' : 'Toll Bench'}
        description={
          isPractice && 'Ready for real work? Going live registers a new agent with these settings.'
        }
        actions={isPractice && <GoLiveButton agentId={agent.id} />}
      >
        <Facts
          facts={[
            ['Address', isPractice ? 'On this computer' : line(settings.benchUrl)],
            ['Registered as', line(settings.registryNo)],
            ['Company', line(agent.company)],
            ['Brand', line(agent.brand)],
            ['Mailbox', line(settings.mailbox ?? 'None')],
          ]}
        />
      </Card>
      <Card flush>
        <Row
          title="Open deals at most"
          description="At this many it stops proposing until one ends."
        >
          <Menu
            label="Open deals at most"
            options={limits.map((value) => ({ value, title: value }))}
            value={String(settings.maxOpenDeals)}
            onChange={(limit) => changeNow(agent, { maxOpenDeals: Number(limit) })}
          />
        </Row>
        <Row
          title="Line"
          description="How the bench hands out work. Change it only if the bench asks you to."
        >
          <Menu
            label="Line"
            options={LINES}
            value={settings.line}
            onChange={(chosen) => changeNow(agent, { line: chosen })}
          />
        </Row>
      </Card>
      <HeartbeatCard agentId={agent.id} />
      {!isRejected && <MailThreads agent={agent} settings={settings} />}
      {!isRejected && token}
    </Page>
  );
}
