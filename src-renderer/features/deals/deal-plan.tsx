import { Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { DealEvent, DealStep, DealView } from '../../../src-shared/deal-view.ts';
import { formatTime, plural } from '../../../src-shared/format.ts';
import { isObject } from '../../../src-shared/json.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import { Caption } from '../../components/caption.tsx';
import { Card } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { HandedIn } from '../../components/handed-in.tsx';
import { Markdown } from '../../components/markdown.tsx';
import { Note } from '../../components/note.tsx';
import { Step, Steps } from '../../components/steps.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';

/** What was handed in, whichever of the bench's forms it took. */
export function Outcome({ note, outcome }: DealEvent<'deal.handed_in'>['payload']): ReactNode {
  const document = isObject(outcome.document) ? outcome.document : {};
  const asText = outcome.text ? [{ type: 'paragraph', text: outcome.text }] : [];
  const asCards = outcome.items ? [{ type: 'cards', items: outcome.items }] : [];
  return (
    <>
      <Markdown text={note} />
      <HandedIn
        title={document.title}
        blocks={document.blocks ?? [...asText, ...asCards]}
        url={outcome.url ?? outcome.file_url}
      />
    </>
  );
}

function StepEvent({ event, latest }: { event: DealEvent; latest: boolean }): ReactNode {
  switch (event.kind) {
    case 'deal.handed_in':
      return (
        <Disclosure title="Handed in" note={formatTime(event.time)} defaultOpen={latest}>
          <Outcome {...event.payload} />
        </Disclosure>
      );
    case 'deal.sent_back':
      return (
        <Note tone="warning">
          <Text weight="medium">Sent back</Text>
          <StrangerText text={event.payload.reason} />
        </Note>
      );
    case 'deal.checked_in':
    case 'deal.act':
    case 'deal.outside_reply':
    case 'deal.waiting':
      return (
        <Text as="div" color="gray">
          <StrangerText text={sentenceFor(event)} lines={2} />
        </Text>
      );
    default:
      return null;
  }
}

function StepList({ steps }: { steps: DealStep[] }): ReactNode {
  const latest = steps
    .flatMap((step) => step.events)
    .findLast(({ kind }) => kind === 'deal.handed_in');
  return (
    <Steps>
      {steps.map(({ number, title, handsOver, state, events }) => (
        <Step key={number} number={number} title={title} promise={handsOver} state={state}>
          {events.map((event) => (
            <StepEvent key={event.seq} event={event} latest={event === latest} />
          ))}
        </Step>
      ))}
    </Steps>
  );
}

export function DealPlan({ deal: { plan, steps, asked } }: { deal: DealView }): ReactNode {
  const span = plan?.span_days ? ` over ${plural(plan.span_days, 'day')}` : '';
  return (
    <>
      {asked.length > 0 && (
        <Card
          title="Work"
          description="What the bench asked for, in order. It does not say which step each is, or whether a hand-in was approved."
        >
          <StepList steps={asked} />
        </Card>
      )}
      {steps.length > 0 && (
        <Card title="Plan" actions={<Caption>{plural(steps.length, 'step') + span}</Caption>}>
          {plan?.overview && <Markdown text={plan.overview} />}
          <StepList steps={steps} />
        </Card>
      )}
    </>
  );
}
