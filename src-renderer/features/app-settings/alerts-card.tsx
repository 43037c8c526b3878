import { Button, Flex, Text } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import {
  ALERT_SERVICES,
  type AlertChannel,
  type AlertService,
  SERVICE_FORMS,
} from '../../../src-shared/alerts.ts';
import { Card, Row } from '../../components/card.tsx';
import { Form, Input, Menu, QuietButton, SwitchRow } from '../../components/inputs.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt, useAction, useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { toast } from '../../stores/toasts.ts';

const SERVICES = ALERT_SERVICES.map((value) => ({ value, title: SERVICE_FORMS[value].title }));

function ChannelRow({ id, service, host, problem }: AlertChannel): ReactNode {
  const { title } = SERVICE_FORMS[service];
  const test = useAction(() => call('alerts.test', { id }).then(() => toast('A test was sent')));
  return (
    <Row title={title} description={problem ? <Text color="red">{problem}</Text> : host}>
      <QuietButton label={`Test ${title}`} busy={test.busy} onClick={() => test.run()}>
        Test
      </QuietButton>
      <QuietButton label={`Remove ${title}`} onClick={() => attempt(call('alerts.remove', { id }))}>
        Remove
      </QuietButton>
    </Row>
  );
}

function NewChannel(): ReactNode {
  const [service, setService] = useState<AlertService>('ntfy');
  const [address, setAddress] = useState('');
  const add = useInlineAction(async () => {
    await call('alerts.add', { service, address });
    setAddress('');
    toast('A test was sent, and alerts now go there');
  });
  return (
    <Form className="row row-form" onSubmit={() => add.run()}>
      <Input
        secret
        label="Address for alerts"
        hint={`Like ${SERVICE_FORMS[service].example}`}
        value={address}
        onChange={setAddress}
      />
      <ProblemNote problem={add.problem} />
      <Flex gap="2" justify="end">
        <Menu
          label="Service"
          value={service}
          options={SERVICES}
          onChange={(chosen) => setService(chosen)}
        />
        <Button type="submit" disabled={!address} loading={add.busy}>
          Test and add
        </Button>
      </Flex>
    </Form>
  );
}

export function AlertsCard(): ReactNode {
  const { data } = useQuery('alerts.get', {}, { refreshOn: ['app', 'agents'] });
  if (!data) return null;
  return (
    <Card
      flush
      title="Alerts"
      description="A message on your phone when an agent needs you, is selected, delivers, fails or nears a deadline."
    >
      {data.channels.map((channel) => (
        <ChannelRow key={channel.id} {...channel} />
      ))}
      <NewChannel />
      {data.channels.length > 0 && (
        <>
          <SwitchRow
            title="Daily summary"
            description="At 8 each morning: what was delivered and spent, and what is open."
            on={data.dailySummary}
            onChange={(dailySummary) => attempt(call('alerts.set', { dailySummary }))}
          />
          <SwitchRow
            title="Say which deal"
            description="Adds its title, so a customer’s words go to that service."
            on={data.withWords}
            onChange={(withWords) => attempt(call('alerts.set', { withWords }))}
          />
        </>
      )}
    </Card>
  );
}
