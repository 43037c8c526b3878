import { Badge, Flex, Heading, Text } from '@radix-ui/themes';
import {
  CalendarClock,
  CircleHelp,
  CirclePause,
  CloudOff,
  Download,
  Eye,
  Gauge,
  GraduationCap,
  HardDrive,
  Inbox,
  KeyRound,
  Landmark,
  LogIn,
  type LucideIcon,
  ScrollText,
  Settings,
  ShieldQuestion,
  Split,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import { oneLine } from '../../../src-shared/format.ts';
import {
  FULL_DISK_KEY,
  mustBeAnswered,
  type Notice,
  type NoticeKind,
} from '../../../src-shared/notice.ts';
import { CloseButton } from '../../components/buttons.tsx';
import { Caption } from '../../components/caption.tsx';
import { IconTile } from '../../components/card.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { ExternalLink } from '../../components/external-link.tsx';
import { Loaded } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';
import { NoticeActions } from './notice-actions.tsx';

const ICONS: Record<NoticeKind, LucideIcon> = {
  question: CircleHelp,
  approval: ShieldQuestion,
  review: Eye,
  'sign-in': LogIn,
  token: KeyRound,
  terms: ScrollText,
  payout: Landmark,
  deadline: CalendarClock,
  wait: CalendarClock,
  limit: Gauge,
  fallback: Split,
  parked: CirclePause,
  bench: CloudOff,
  line: Split,
  tool: Wrench,
  storage: HardDrive,
  setup: Settings,
  update: Download,
  learning: GraduationCap,
};

function NoticeCard({ agent, notice }: { agent: AgentSummary; notice: Notice }): ReactNode {
  const Icon = ICONS[notice.kind] ?? Inbox;
  const dismiss = (): void =>
    attempt(call('inbox.dismiss', { agentId: agent.id, key: notice.key }));
  return (
    <article className="card notice" aria-label={oneLine(notice.title, 120)}>
      <Flex gap="3" p="4">
        <IconTile icon={Icon} tone={notice.needsOwner ? 'warning' : undefined} size={17} />
        <div className="stack grow">
          <div>
            <Flex gap="3" align="center" mb="1">
              <Heading as="h3" size="2" className="grow">
                <StrangerText text={notice.title} lines={2} />
              </Heading>
              {notice.deadline && (
                <Badge color="amber">
                  <span>
                    Due <RelativeTime time={notice.deadline} />
                  </span>
                </Badge>
              )}
              <Caption>
                <RelativeTime time={notice.raisedAt} />
              </Caption>
              {!mustBeAnswered(notice) && notice.key !== FULL_DISK_KEY && (
                <CloseButton label="Dismiss" onClick={dismiss} />
              )}
            </Flex>
            <Text as="div" color={notice.kind === 'question' ? undefined : 'gray'}>
              <StrangerText text={notice.body} />
            </Text>
            {notice.link && agent.bench !== 'practice' && <ExternalLink href={notice.link} />}
          </div>
          <NoticeActions agent={agent} notice={notice} />
        </div>
      </Flex>
    </article>
  );
}

function Notices(props: { title: string; agent: AgentSummary; notices: Notice[] }): ReactNode {
  if (props.notices.length === 0) return null;
  return (
    <section className="stack" aria-label={props.title}>
      <Heading as="h2" size="2" weight="medium" color="gray">
        {props.title}
      </Heading>
      {props.notices.map((notice) => (
        <NoticeCard key={notice.key} agent={props.agent} notice={notice} />
      ))}
    </section>
  );
}

export default function InboxTab({ agent }: { agent: AgentSummary }): ReactNode {
  const query = useQuery('inbox.list', { agentId: agent.id });
  return (
    <Loaded query={query}>
      {(notices) =>
        notices.length === 0 ? (
          <EmptyState icon={Inbox} title="Nothing needs you">
            Questions, approvals, deadlines and limits arrive here, each with the button that
            settles it.
          </EmptyState>
        ) : (
          <Page narrow>
            <Notices
              title="Needs you"
              agent={agent}
              notices={notices.filter((notice) => notice.needsOwner)}
            />
            <Notices
              title="Good to know"
              agent={agent}
              notices={notices.filter((notice) => !notice.needsOwner)}
            />
          </Page>
        )
      }
    </Loaded>
  );
}
