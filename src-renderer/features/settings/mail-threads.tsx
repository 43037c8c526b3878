import type { ReactNode } from 'react';
import { type MailThread, SHARED_MAILBOX } from '../../../src-shared/apart.ts';
import { oneLine } from '../../../src-shared/format.ts';
import { Card, Row } from '../../components/card.tsx';
import { Menu } from '../../components/inputs.tsx';
import { ProblemNote } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useInlineAction } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import type { SectionProps } from './section.tsx';

const GOALS_ONLY = { value: 'goals only', title: 'Goals only' };
const TITLE_CHARACTERS = 36;

const REASONS: Record<NonNullable<MailThread['tiedBy']>, string> = {
  owner: 'Your choice',
  act: 'Began with an email of this deal',
  bench: 'The bench ties it to this deal',
};

function BenchThreads({ agentId }: { agentId: string }): ReactNode {
  // Each reading asks the bench, so it does not follow every change of the agent.
  const mail = useQuery('mail.list', { agentId }, { refreshOn: [] });
  const assign = useInlineAction((thread: string, chosen: string) => {
    const deal = chosen === GOALS_ONLY.value ? null : chosen;
    return call('mail.assign', { agentId, thread, deal }).finally(() => mail.refresh());
  });
  const { threads = [], deals = [] } = mail.data ?? {};
  const options = [
    GOALS_ONLY,
    ...deals.map(({ want, title }) => ({ value: want, title: oneLine(title, TITLE_CHARACTERS) })),
  ];
  return (
    <>
      <Card
        flush
        title="Mail"
        description="A deal reads only its own threads. Your goals can read them all."
      >
        {mail.data && threads.length === 0 && <Row title="No threads yet" />}
        {threads.map(({ id, subject, want, tiedBy }) => (
          <Row
            key={id}
            title={<StrangerText text={subject ?? 'No subject'} lines={1} />}
            description={tiedBy ? REASONS[tiedBy] : 'Nothing ties it to a deal'}
          >
            <Menu
              label={`Deal of ${subject ?? id}`}
              options={
                want === null || options.some(({ value }) => value === want)
                  ? options
                  : [...options, { value: want, title: 'Another deal', disabled: true }]
              }
              value={want ?? GOALS_ONLY.value}
              onChange={(chosen) => assign.run(id, chosen)}
            />
          </Row>
        ))}
      </Card>
      <ProblemNote problem={assign.problem ?? mail.problem} />
    </>
  );
}

/** Which deal may read each thread. */
export function MailThreads({ agent, settings }: SectionProps): ReactNode {
  if (settings.email === 'module')
    return <Card title="Every deal can read your mailbox" description={SHARED_MAILBOX} />;
  return settings.email === 'book_of_houses' && <BenchThreads agentId={agent.id} />;
}
