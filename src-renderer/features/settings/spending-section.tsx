import type { ReactNode } from 'react';
import { formatGuess, formatSpend } from '../../../src-shared/format.ts';
import { RESERVE_PERCENT } from '../../../src-shared/spend.ts';
import { Card, Row } from '../../components/card.tsx';
import { Page } from '../../components/page.tsx';
import { navigate } from '../../stores/route.ts';
import { useCaps } from './caps.tsx';
import { Form, Menu, QuietButton } from '../../components/inputs.tsx';
import { changeNow, SaveBar, type SectionProps, useSave } from './section.tsx';

const RESERVES = [0, 10, 20, 30, 50, 70];

function Reserve({ agent, settings }: SectionProps): ReactNode {
  const { reserve_percent: saved = RESERVE_PERCENT } = settings.spend;
  const options = [...new Set([...RESERVES, saved])]
    .sort((a, b) => a - b)
    .map((percent) => ({ value: String(percent), title: percent > 0 ? `${percent}%` : 'None' }));
  return (
    <Row
      title="Reserve for signed deals"
      description="Bidding stops for the day when only this much of a daily cap is left."
    >
      <Menu
        label="Reserve for signed deals"
        options={options}
        value={String(saved)}
        onChange={(percent) => changeNow(agent, { spend: { reserve_percent: Number(percent) } })}
      />
    </Row>
  );
}

export function SpendingSection({ agent, settings }: SectionProps): ReactNode {
  const caps = useCaps(agent.id, settings);
  const save = useSave(() => caps.save());
  const guess = formatGuess(agent.spentToday);
  return (
    <Page
      narrow
      title="Spending"
      description="You are told at 80% of a cap. At the cap the work pauses, and goes on when you raise it or the day turns."
    >
      <Form onSubmit={() => save.run()}>
        <Card
          title="Caps"
          description={`It has used ${formatSpend(agent.spentToday)} today${guess && `, ${guess}`}. A deal’s cap pauses only that deal.`}
        >
          {caps.fields}
          <SaveBar save={save} changed={caps.changed} onDiscard={caps.discard} />
        </Card>
      </Form>
      <Card flush>
        {agent.bench !== 'standalone' && <Reserve agent={agent} settings={settings} />}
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
