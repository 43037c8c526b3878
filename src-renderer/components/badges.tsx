import { Badge } from '@radix-ui/themes';
import {
  CircleAlert,
  CircleDot,
  CirclePause,
  CloudOff,
  FlaskConical,
  LoaderCircle,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Activity } from '../../src-shared/agent.ts';
import { ACTIVITY_WORDS } from '../../src-shared/sentences/activity.ts';

const ICONS = {
  idle: CircleDot,
  paused: CirclePause,
  working: LoaderCircle,
  offline: CloudOff,
  'needs-you': CircleAlert,
};

/** Each state has a shape of its own, so colour is never the only sign. */
export function ActivityIcon(props: { activity: Activity; size?: number }): ReactNode {
  const { activity, size = 15 } = props;
  const Icon = ICONS[activity];
  return (
    <Icon
      size={size}
      className="activity-icon"
      data-activity={activity}
      role="img"
      aria-label={ACTIVITY_WORDS[activity]}
    />
  );
}

export function PracticeBadge(): ReactNode {
  return (
    <Badge color="amber" title="Nothing here reaches the real Toll Bench or its public record">
      <FlaskConical size={12} /> Practice
    </Badge>
  );
}
