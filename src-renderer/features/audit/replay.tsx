import { Button, Dialog, Flex, Slider, Text } from '@radix-ui/themes';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { GrayButton } from '../../components/buttons.tsx';
import { Loaded } from '../../components/note.tsx';
import { useQuery } from '../../lib/use-query.ts';
import { ScreenBoundary } from '../../shell/screen-boundary.tsx';
import { DetailPane } from '../timeline/detail-pane.tsx';
import { journalSource, type TimelineSource } from '../timeline/source.ts';
import './audit.css';

interface RunProps {
  agentId: string;
  runId: string;
  seq: number;
}

const KEY_MOVES: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** The journal with no hindsight: a step shows nothing that was recorded after it. */
function asItWas(agentId: string): TimelineSource {
  const journal = journalSource(agentId);
  return {
    ...journal,
    scopes: [],
    async detail(seq, brief) {
      const detail = await journal.detail(seq, brief);
      return { ...detail, turn: detail.turn.filter((event) => event.seq <= seq) };
    },
  };
}

function Stepper(props: { agentId: string; steps: number[]; from: number }): ReactNode {
  const { agentId, steps, from } = props;
  const [index, setIndex] = useState(
    Math.max(
      0,
      steps.findLastIndex((step) => step <= from),
    ),
  );
  const last = steps.length - 1;
  const move = (by: number): void => setIndex(Math.min(last, Math.max(0, index + by)));
  const onKeyDown = (event: KeyboardEvent): void => {
    // The slider has already acted on the keys that it takes.
    if (!event.defaultPrevented) move(KEY_MOVES[event.key] ?? 0);
  };
  return (
    <Flex direction="column" gap="3" className="grow" minHeight="0" onKeyDown={onKeyDown}>
      <Flex gap="3" align="center">
        <GrayButton onClick={() => move(-1)} aria-disabled={index === 0}>
          <ChevronLeft size={14} /> Back
        </GrayButton>
        <Slider
          size="1"
          max={Math.max(1, last)}
          value={[index]}
          onValueChange={([next = 0]) => setIndex(Math.min(last, next))}
          ref={(slider) =>
            slider?.querySelector('[role=slider]')?.setAttribute('aria-label', 'Step')
          }
        />
        <Text color="gray" wrap="nowrap" role="status">
          Step {index + 1} of {steps.length}
        </Text>
        <Button autoFocus onClick={() => move(1)} aria-disabled={index === last}>
          Next <ChevronRight size={14} />
        </Button>
      </Flex>
      <section className="audit-scroll timeline-detail" aria-label="This step" tabIndex={0}>
        <ScreenBoundary resetKey={index}>
          <DetailPane source={asItWas(agentId)} seq={steps[index] ?? from} />
        </ScreenBoundary>
      </section>
    </Flex>
  );
}

function ReplayDialog({ agentId, runId, seq }: RunProps): ReactNode {
  const steps = useQuery('audit.replaySteps', { agentId, runId }, { refreshOn: [] });
  return (
    <Dialog.Content maxWidth="820px" className="audit-dialog">
      <Flex justify="between" align="start" gap="4">
        <div>
          <Dialog.Title size="4">Replay</Dialog.Title>
          <Dialog.Description size="2" color="gray">
            The run as it stood at each step. No model or tool is called.
          </Dialog.Description>
        </div>
        <Dialog.Close>
          <GrayButton>Close</GrayButton>
        </Dialog.Close>
      </Flex>
      <Loaded query={steps}>
        {(loaded) => <Stepper agentId={agentId} steps={loaded} from={seq} />}
      </Loaded>
    </Dialog.Content>
  );
}

export function Replay({ onClose, ...run }: RunProps & { onClose(): void }): ReactNode {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <ReplayDialog {...run} />
    </Dialog.Root>
  );
}
