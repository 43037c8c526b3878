import { Spinner } from '@radix-ui/themes';
import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleX,
  Clock,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';

const LOOKS = {
  ok: { Icon: CircleCheck, tone: 'good', words: 'Passed' },
  failed: { Icon: CircleX, tone: 'problem', words: 'Failed' },
  warning: { Icon: TriangleAlert, tone: 'warning', words: 'Needs a look' },
  waiting: { Icon: Clock, tone: 'warning', words: 'Waiting' },
  pending: { Icon: CircleDashed, tone: undefined, words: 'Not yet checked' },
  skipped: { Icon: CircleMinus, tone: undefined, words: 'Not needed' },
};

/** How one check stands. Each state has a shape of its own. */
export function StatusIcon({ status }: { status: keyof typeof LOOKS | 'running' }): ReactNode {
  if (status === 'running') return <Spinner role="img" aria-label="Checking" />;
  const { Icon, tone, words } = LOOKS[status];
  return <Icon size={16} className="status-icon" data-tone={tone} role="img" aria-label={words} />;
}
