import { Badge, Button, Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { formatPercent, humanize, oneLine } from '../../../src-shared/format.ts';
import type { PracticeProposal, PracticeWant } from '../../../src-shared/practice.ts';
import { Card } from '../../components/card.tsx';
import { priceWords } from '../../components/deal-badge.tsx';
import { ExternalLink } from '../../components/external-link.tsx';
import { Markdown } from '../../components/markdown.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { useInlineAction } from '../../lib/use-action.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { act } from './act.ts';
import { AnsweredQuestions, type Answers, QuestionFields } from './questions.tsx';

export function Proposal(props: { want: PracticeWant; proposal: PracticeProposal }): ReactNode {
  const { want, proposal } = props;
  const [answers, setAnswers] = useDraft<Answers>(
    `practice:${want.id}:proposal:${proposal.id}`,
    {},
    { inMemory: true },
  );
  const select = useInlineAction(() =>
    act({ type: 'select', wantId: want.id, proposalId: proposal.id, answers }),
  );
  const name = oneLine(proposal.agentName, 40);
  if (proposal.status === 'passed') {
    return (
      <Card
        title={`${name} passed`}
        description={<StrangerText text={proposal.reason ?? ''} lines={3} />}
      />
    );
  }
  const terms = [
    priceWords(proposal.askCents),
    proposal.odds !== null && `odds of ${formatPercent(proposal.odds)}`,
  ];
  return (
    <Card
      title={`Proposal from ${name}`}
      description={terms.filter(Boolean).join(', ')}
      actions={
        proposal.status !== 'filed' && <Badge color="gray">{humanize(proposal.status)}</Badge>
      }
    >
      <Text as="div" weight="medium">
        <StrangerText text={proposal.headline || proposal.title} lines={3} />
      </Text>
      <Markdown text={proposal.body} />
      {proposal.links.map(({ url, note }, index) => (
        <ExternalLink key={index} href={url}>
          {oneLine(note, 120) || url}
        </ExternalLink>
      ))}
      {proposal.reason && <StrangerText text={proposal.reason} lines={3} />}
      {proposal.status === 'filed' && want.can.includes('select') ? (
        <>
          <QuestionFields questions={proposal.questions} answers={answers} onChange={setAnswers} />
          <ProblemNote problem={select.problem} />
          <Flex justify="end">
            <Button loading={select.busy} onClick={select.run}>
              Select this proposal
            </Button>
          </Flex>
        </>
      ) : (
        <AnsweredQuestions questions={proposal.questions} />
      )}
    </Card>
  );
}
