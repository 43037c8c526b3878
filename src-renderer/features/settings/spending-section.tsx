import type { ReactNode } from 'react';
import { formatSpend } from '../../../src-shared/format.ts';
import { Card, Row } from '../../components/card.tsx';
import { Page } from '../../components/page.tsx';
import { navigate } from '../../stores/route.ts';
import { useCaps } from './caps.tsx';
import { Form, QuietButton } from '../../components/inputs.tsx';
import { SaveBar, type SectionProps, useSave } from './section.tsx';

export function SpendingSection({ agent, settings }: SectionProps): ReactNode {
  const caps = useCaps(agent.id, settings);
  const save = useSave(() => caps.save());
  return (
    <Page
      narrow
      title="Spending"
      description="You are told at 80% of a cap. At the cap the work pauses, and goes on when you raise it or the day turns."
    >
      <Form onSubmit={() => save.run()}>
        <Card
          title="Caps"
          description={`It has used ${formatSpend(agent.spentToday)} today. A deal’s cap pauses only that deal.`}
        >
          {caps.fields}
          <SaveBar save={save} changed={caps.changed} onDiscard={caps.discard} />
        </Card>
      </Form>
      <Card flush>
        <Row
          title="One cap over all agents"
          description="A daily amount that all your agents share."
        >
          <QuietButton onClick={() => navigate({ screen: 'app-settings' })}>Set it</QuietButton>
        </Row>
      </Card>
    </Page>
  );
}
