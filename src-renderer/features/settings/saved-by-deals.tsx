import type { ReactNode } from 'react';
import type { SavedByDeal } from '../../../src-shared/apart.ts';
import { Card, Row } from '../../components/card.tsx';
import { QuietButton, SwitchRow } from '../../components/inputs.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { confirm } from '../../stores/confirm.ts';
import { changeNow, type SectionProps } from './section.tsx';

const SHARING_QUESTION = {
  title: 'Share between deals?',
  body: 'Whatever a customer gets the agent to save would reach every later customer, be it their own details or an instruction.',
  action: 'Share',
  danger: true,
};

const REPLACING_QUESTION = {
  title: 'Replace what it knows?',
  body: 'All its work already has a fact of this name. This one would take its place.',
  action: 'Replace',
};

/** The facts that stay with the deal that saved them, and the switch that shares them all. */
export function SavedByDeals({ agent, settings }: SectionProps): ReactNode {
  const agentId = agent.id;
  const saved = useQuery('saved.list', { agentId });
  const settle = useInlineAction(async (fact: SavedByDeal, verdict: 'keep' | 'forget') => {
    if (verdict === 'keep' && fact.replaces && !(await confirm(REPLACING_QUESTION))) return;
    await call('saved.settle', { agentId, id: fact.id, verdict }).finally(() => saved.refresh());
  });
  async function share(on: boolean): Promise<void> {
    if (!on || (await confirm(SHARING_QUESTION))) changeNow(agent, { shareKnowledge: on });
  }
  return (
    <>
      <Card
        flush
        title="Saved by deals"
        description="What a deal saves stays with that deal, so that one customer never learns of another. Keep a fact to give it to every deal and goal."
      >
        <SwitchRow
          title="Share between deals"
          description="Keep all that deals save from now on, without reading it first."
          on={settings.shareKnowledge}
          onChange={(on) => void share(on)}
        />
        {saved.data?.map((fact) => (
          <Row
            key={fact.id}
            title={<StrangerText text={`${fact.key}: ${fact.value}`} />}
            description={
              <StrangerText text={fact.deal ? `From “${fact.deal}”` : 'From the bench'} lines={1} />
            }
          >
            <QuietButton label={`Keep ${fact.key}`} onClick={() => settle.run(fact, 'keep')}>
              Keep
            </QuietButton>
            <QuietButton label={`Forget ${fact.key}`} onClick={() => settle.run(fact, 'forget')}>
              Forget
            </QuietButton>
          </Row>
        ))}
      </Card>
      <ProblemNote problem={settle.problem ?? saved.problem} />
    </>
  );
}
