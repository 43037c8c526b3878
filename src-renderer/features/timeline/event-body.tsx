import { Flex } from '@radix-ui/themes';
import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EventPayloads, JournalEvent } from '../../../src-shared/events/index.ts';
import { humanize } from '../../../src-shared/format.ts';
import { CodeBlock } from '../../components/code-block.tsx';
import { FileContents } from '../../components/file-preview.tsx';
import { Markdown } from '../../components/markdown.tsx';
import { Receipt } from '../../components/receipt.tsx';
import { Step, Steps } from '../../components/steps.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { Outcome } from '../deals/deal-plan.tsx';
import type { TimelineSource } from './source.ts';

/** The pane's heading shows this much of a sentence. */
const FITS_HEADING = 90;
const WORDY_FIELDS = ['text', 'message', 'question', 'reason', 'want', 'goal', 'body', 'summary'];

function Todos({ todos }: EventPayloads['todo.updated']): ReactNode {
  return todos.map(({ id, text, state }) => {
    const Icon = state === 'completed' ? CircleCheck : state === 'in_progress' ? CircleDot : Circle;
    return (
      <Flex key={id} gap="2" align="center">
        <Icon size={14} />
        <span className="grow">
          <StrangerText text={text} lines={3} />
        </span>
        <span className="timeline-note">{humanize(state)}</span>
      </Flex>
    );
  });
}

function LongWords({ fields }: { fields: object }): ReactNode {
  const values: [string, unknown][] = Object.entries(fields);
  return values.map(
    ([name, words]) =>
      WORDY_FIELDS.includes(name) &&
      typeof words === 'string' &&
      words.length > FITS_HEADING && <StrangerText key={name} text={words} />,
  );
}

/** What the event itself holds, in the form that suits its kind. */
export function EventBody(props: { event: JournalEvent; source: TimelineSource }): ReactNode {
  const { event, source } = props;
  const contents = (sha256: string, name: string): ReactNode =>
    source.file && <FileContents file={source.file(sha256, name, event.seq)} />;
  switch (event.kind) {
    case 'deal.proposed':
      return <Markdown text={`${event.payload.headline}\n\n${event.payload.pitch}`} />;
    case 'deal.plan_filed':
      return (
        <Steps>
          {event.payload.steps.map((step, index) => (
            <Step
              key={index}
              number={index + 1}
              title={step.title}
              promise={step.hands_over}
              state="upcoming"
            />
          ))}
        </Steps>
      );
    case 'deal.handed_in':
      return <Outcome {...event.payload} />;
    case 'deal.receipt':
      return <Receipt {...event.payload} practice={event.marks.includes('practice')} />;
    case 'deal.file':
      return contents(event.payload.sha256, event.payload.filename);
    case 'artifact.stored':
      return contents(event.payload.sha256, event.payload.path);
    case 'todo.updated':
      return <Todos {...event.payload} />;
    case 'bench.write':
    case 'bench.reply':
      return <CodeBlock value={event.payload.body} />;
    case 'run.finished':
    case 'run.waiting':
      return <LongWords fields={event.payload.result ?? {}} />;
    case 'model.response':
      return null;
    default:
      return <LongWords fields={event.payload} />;
  }
}
