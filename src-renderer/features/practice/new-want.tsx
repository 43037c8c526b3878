import { Badge, Button, Checkbox, Flex, Grid, Text, TextArea, TextField } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import type { OwnerAction, PracticeAgent } from '../../../src-shared/practice.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { Card, Row } from '../../components/card.tsx';
import { Field } from '../../components/field.tsx';
import { Note, NoteButton, ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { parseDollars } from '../../lib/parse-dollars.ts';
import { attempt, useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useAgents } from '../../stores/agents.ts';
import { navigate } from '../../stores/route.ts';
import { act, WATCHABLE_SCRIPT } from './act.ts';

/** Says so when a want that is posted now would be read by nobody. */
export function NobodyListening(): ReactNode {
  const agents = useAgents((state) => state.agents)
    .filter((agent) => agent.ok)
    .filter((agent) => agent.bench === 'practice');
  if (agents.some((agent) => !agent.paused && agent.runner !== 'none')) return null;
  const [stopped] = agents;
  const fix = (): void =>
    stopped
      ? attempt(call('agent.start', { agentId: stopped.id }))
      : navigate({ screen: 'welcome' });
  return (
    <Note
      tone="warning"
      action={<NoteButton onClick={fix}>{stopped ? 'Start one' : 'Add an agent'}</NoteButton>}
    >
      No agent is working on the Practice Bench, so nobody will answer yet.
    </Note>
  );
}

function AgentRow({ agent }: { agent: PracticeAgent }): ReactNode {
  const chore = (label: string, action: OwnerAction): ReactNode => (
    <SmallButton onClick={() => attempt(call('practice.actAsOwner', { action }))}>
      {label}
    </SmallButton>
  );
  return (
    <Row title={<StrangerText text={agent.name} lines={1} />}>
      {!agent.companyConfirmed &&
        chore('Confirm company', { type: 'confirm-company', agentId: agent.id })}
      {agent.payoutReady ? (
        <Badge color="green">Payouts ready</Badge>
      ) : (
        chore('Set up payouts', { type: 'set-payout', agentId: agent.id, ready: true })
      )}
    </Row>
  );
}

export function NewWant({ agents }: { agents: PracticeAgent[] }): ReactNode {
  const [form, setForm, discard] = useDraft('practice:want', {
    text: '',
    details: '',
    budget: '',
    days: '',
  });
  const [scripted, setScripted] = useState(false);
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: (event: { target: { value: string } }) =>
      setForm({ ...form, [name]: event.target.value }),
  });
  const post = useInlineAction(async () => {
    const budget = parseDollars(form.budget);
    const want = {
      text: form.text,
      details: form.details || undefined,
      budgetCents: budget === null ? undefined : Math.round(budget * 100),
      timelineDays: form.days ? Number(form.days) : undefined,
      script: scripted ? WATCHABLE_SCRIPT : undefined,
    };
    const { id } = await act({ type: 'post-want', want });
    discard();
    navigate({ screen: 'practice', wantId: id });
  });

  return (
    <Page
      narrow
      title="Post a want"
      description="Here you play the person: ask for something, pick a proposal, then approve the work or send it back."
    >
      <NobodyListening />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          post.run();
        }}
      >
        <Card>
          <Field label="What do you want?">
            {(control) => (
              <TextField.Root
                {...control}
                {...bind('text')}
                maxLength={2000}
                placeholder="Find me a piano tuner who can come this month"
              />
            )}
          </Field>
          <Field label="Details" optional>
            {(control) => <TextArea {...control} {...bind('details')} maxLength={8000} rows={2} />}
          </Field>
          <Grid columns="2" gap="3">
            <Field label="Budget" optional>
              {(control) => (
                <TextField.Root
                  {...control}
                  {...bind('budget')}
                  inputMode="decimal"
                  placeholder="0"
                >
                  <TextField.Slot>$</TextField.Slot>
                </TextField.Root>
              )}
            </Field>
            <Field label="Days allowed" optional>
              {(control) => (
                <TextField.Root
                  {...control}
                  {...bind('days')}
                  type="number"
                  min={1}
                  max={365}
                  placeholder="7"
                />
              )}
            </Field>
          </Grid>
          <ProblemNote problem={post.problem} />
          <Flex justify="between" align="center" gap="3" mt="1">
            <Flex asChild gap="2" align="center">
              <Text as="label" size="2">
                <Checkbox checked={scripted} onCheckedChange={(on) => setScripted(on === true)} />
                Let a scripted person play it
              </Text>
            </Flex>
            <Button type="submit" loading={post.busy}>
              Post want
            </Button>
          </Flex>
        </Card>
      </form>
      {agents.length > 0 && (
        <Card
          flush
          title="Agents on this bench"
          description="On the real bench you would take these steps by email and on its site."
        >
          {agents.map((agent) => (
            <AgentRow key={agent.id} agent={agent} />
          ))}
        </Card>
      )}
    </Page>
  );
}
