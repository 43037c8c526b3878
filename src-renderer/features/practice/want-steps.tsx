import { Badge, Button, Flex, Text } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import {
  formatDate,
  formatPercent,
  humanize,
  oneLine,
  plural,
} from '../../../src-shared/format.ts';
import type {
  PracticeAct,
  PracticeDeal,
  PracticeFile,
  PracticeHandIn,
  PracticeStep,
  PracticeWant,
} from '../../../src-shared/practice.ts';
import { Card, Facts } from '../../components/card.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { ExternalLink } from '../../components/external-link.tsx';
import { Field } from '../../components/field.tsx';
import { FileRow } from '../../components/file-preview.tsx';
import { HandedIn } from '../../components/handed-in.tsx';
import { Markdown } from '../../components/markdown.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { Step, Steps } from '../../components/steps.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { act, toPersonFile } from './act.ts';
import { AnsweredQuestions, type Answers, QuestionFields } from './questions.tsx';
import { Verdict } from './verdict.tsx';

const STEP_STATES = {
  upcoming: 'upcoming',
  'agent-working': 'open',
  'waiting-on-person': 'open',
  approved: 'done',
  skipped: 'done',
  failed: 'unfinished',
} as const;

const yours = <Badge color="gray">Yours</Badge>;

export function PlanReview({ want }: { want: PracticeWant }): ReactNode {
  const { plan, id: wantId } = want;
  if (!plan) return null;
  return (
    <Card
      title="Plan"
      description={`${plural(plan.spanDays, 'day')}, odds of ${formatPercent(plan.odds)}`}
    >
      <Markdown text={plan.overview} />
      <Steps>
        {plan.steps.map((step) => (
          <Step
            key={step.number}
            {...step}
            state="upcoming"
            badge={step.who === 'person' && yours}
          />
        ))}
      </Steps>
      {want.can.includes('accept-plan') && (
        <Verdict
          yes="Accept the plan"
          no="Ask for a change"
          onYes={() => act({ type: 'accept-plan', wantId })}
          onNo={(text) => act({ type: 'request-plan-change', wantId, text })}
        />
      )}
    </Card>
  );
}

function HandIn({ handIn }: { handIn: PracticeHandIn }): ReactNode {
  const work = (
    <>
      <Markdown text={handIn.note} />
      <HandedIn {...handIn} />
      {handIn.checks && (
        <Flex gap="2" wrap="wrap" mt="2">
          {handIn.checks.map(({ name, passed }) => (
            <Badge key={name} color={passed ? 'green' : 'red'}>
              {passed ? 'Passed' : 'Failed'}: {name}
            </Badge>
          ))}
        </Flex>
      )}
    </>
  );
  if (handIn.state === 'waiting') return work;
  const title =
    handIn.state === 'approved' ? 'Approved' : `Sent back: ${handIn.sendBackReason ?? ''}`;
  return <Disclosure title={<StrangerText text={title} lines={2} />}>{work}</Disclosure>;
}

function ProposedAct({ want, proposed }: { want: PracticeWant; proposed: PracticeAct }): ReactNode {
  const place = { wantId: want.id, actId: proposed.id };
  return (
    <div className="handed-in">
      <Flex gap="2" justify="between" align="start">
        <Text as="div" weight="bold">
          <StrangerText text={proposed.title} lines={2} />
        </Text>
        <Badge color="gray">{humanize(proposed.state)}</Badge>
      </Flex>
      <Facts
        facts={proposed.details.map(({ label, value }) => [
          oneLine(label, 40),
          <StrangerText text={value} />,
        ])}
      />
      {proposed.evidence && <StrangerText text={proposed.evidence} />}
      {proposed.state === 'held' && want.can.includes('approve-act') && (
        <Verdict
          yes="Allow it"
          no="Send back"
          onYes={() => act({ type: 'approve-act', ...place })}
          onNo={(reason) => act({ type: 'send-back-act', ...place, reason })}
        />
      )}
    </div>
  );
}

function StepFile({ wantId, file }: { wantId: string; file: PracticeFile }): ReactNode {
  if (file.hostedAt)
    return <ExternalLink href={file.hostedAt}>{oneLine(file.filename, 80)}</ExternalLink>;
  const place = { wantId, fileId: file.id };
  const source = {
    id: file.id,
    name: file.filename,
    preview: (page: number) => call('practice.previewFile', { ...place, page }),
    save: () => call('practice.saveFile', place),
  };
  return (
    <FileRow
      file={source}
      size={file.sizeBytes}
      from={file.from === 'agent' ? 'the agent' : 'you'}
    />
  );
}

function Provide({ wantId, step }: { wantId: string; step: PracticeStep }): ReactNode {
  const [answers, setAnswers] = useDraft<Answers>(
    `practice:${wantId}:step:${step.id}`,
    {},
    { inMemory: true },
  );
  const [files, setFiles] = useState<File[]>([]);
  const provide = useInlineAction(async () =>
    act({ type: 'provide', wantId, answers, files: await Promise.all(files.map(toPersonFile)) }),
  );
  const typed = step.questions.filter(({ format }) => format !== 'file');
  const fileQuestion = step.questions.find(({ format }) => format === 'file');
  return (
    <>
      <QuestionFields questions={typed} answers={answers} onChange={setAnswers} />
      {fileQuestion && (
        <Field label={oneLine(fileQuestion.title, 300)}>
          {(control) => (
            <input
              {...control}
              className="file-input"
              type="file"
              multiple
              onChange={({ target }) => setFiles([...(target.files ?? [])])}
            />
          )}
        </Field>
      )}
      <ProblemNote problem={provide.problem} />
      <Flex justify="end">
        <Button loading={provide.busy} onClick={provide.run}>
          Finish my step
        </Button>
      </Flex>
    </>
  );
}

function DealStep({ want, step }: { want: PracticeWant; step: PracticeStep }): ReactNode {
  const wantId = want.id;
  const current = step.id === want.deal?.currentStepId;
  return (
    <Step
      number={step.number}
      title={step.title}
      promise={step.promise}
      state={STEP_STATES[step.state]}
      badge={step.who === 'person' && yours}
    >
      {step.state === 'agent-working' && step.status && (
        <StrangerText text={step.status} lines={3} />
      )}
      {step.acts.map((proposed) => (
        <ProposedAct key={proposed.id} want={want} proposed={proposed} />
      ))}
      {step.handIns.map((handIn) => (
        <HandIn key={handIn.id} handIn={handIn} />
      ))}
      {step.files.map((file) => (
        <StepFile key={file.id} wantId={wantId} file={file} />
      ))}
      <AnsweredQuestions questions={step.questions} />
      {current && want.can.includes('provide') && <Provide wantId={wantId} step={step} />}
      {current && want.can.includes('approve') && (
        <Verdict
          yes="Approve"
          no="Send back"
          onYes={() => act({ type: 'approve', wantId })}
          onNo={(reason) => act({ type: 'send-back', wantId, reason })}
        />
      )}
    </Step>
  );
}

export function DealSteps({ want, deal }: { want: PracticeWant; deal: PracticeDeal }): ReactNode {
  return (
    <Card
      title={`Deal with ${oneLine(deal.agentName, 40)}`}
      description={`Due ${formatDate(deal.dueAt)}`}
    >
      <Steps>
        {deal.steps.map((step) => (
          <DealStep key={step.id} want={want} step={step} />
        ))}
      </Steps>
    </Card>
  );
}
