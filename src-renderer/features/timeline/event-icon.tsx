import {
  BadgeCheck,
  Bell,
  Check,
  CircleDot,
  CircleHelp,
  File,
  FileText,
  Flag,
  GraduationCap,
  Handshake,
  Hourglass,
  ListChecks,
  type LucideIcon,
  MessageSquare,
  PackageCheck,
  Play,
  Send,
  Server,
  Shield,
  Sparkles,
  TriangleAlert,
  User,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { isProblem } from '../../../src-shared/timeline.ts';

/** By kind, or else by the family before its dot. */
const ICONS = new Map<string, LucideIcon>(
  Object.entries({
    run: Play,
    'run.finished': Flag,
    'run.waiting': Hourglass,
    'run.suspended': Hourglass,
    model: Sparkles,
    tool: Wrench,
    artifact: File,
    todo: ListChecks,
    human: CircleHelp,
    operator: User,
    owner: User,
    notice: Bell,
    control: Shield,
    learning: GraduationCap,
    bench: Server,
    deal: Handshake,
    'deal.want_read': FileText,
    'deal.proposed': Send,
    'deal.plan_filed': ListChecks,
    'deal.step_opened': CircleDot,
    'deal.message': MessageSquare,
    'deal.file': File,
    'deal.waiting': Hourglass,
    'deal.handed_in': PackageCheck,
    'deal.step_approved': Check,
    'deal.ended': Flag,
    'deal.receipt': BadgeCheck,
  }),
);

export function toneOf(event: JournalEvent): 'warning' | 'good' | 'accent' | 'quiet' {
  if (isProblem(event)) return 'warning';
  if (event.kind === 'deal.step_approved') return 'good';
  if (event.kind === 'deal.receipt' && event.payload.row.resolution === 'delivered') return 'good';
  return /^(deal|operator|human|owner)\./.test(event.kind) ? 'accent' : 'quiet';
}

export function EventIcon({ event }: { event: JournalEvent }): ReactNode {
  const [family = ''] = event.kind.split('.');
  const Icon = isProblem(event)
    ? TriangleAlert
    : (ICONS.get(event.kind) ?? ICONS.get(family) ?? CircleDot);
  return <Icon size={14} />;
}
