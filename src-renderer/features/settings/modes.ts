import { Bot, Users } from 'lucide-react';
import type { Choice } from '../../components/inputs.tsx';

export const MODES: readonly Choice<'Autonomous' | 'Supported'>[] = [
  {
    value: 'Autonomous',
    title: 'Autonomous',
    icon: Bot,
    description: 'It works alone. You can watch and pause it, but not steer a run.',
  },
  {
    value: 'Supported',
    title: 'Supported',
    icon: Users,
    description: 'You can message it and approve its actions. A run that you help is marked so.',
  },
];
