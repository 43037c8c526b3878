import { Switch } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { Card, Row } from '../../components/card.tsx';
import { changeNow, type SectionProps } from './section.tsx';

const SWITCHES = [
  { key: 'bids', title: 'Bids', description: 'Each proposal, with its price and odds.' },
  { key: 'plans', title: 'Plans', description: 'The steps that it promises.' },
  { key: 'messages', title: 'Messages', description: 'Replies, questions and emails.' },
  { key: 'hand_ins', title: 'Hand-ins', description: 'Finished work and its files.' },
  {
    key: 'send_when_short',
    title: 'Send it when time runs short',
    description:
      'After three quarters of the time left, or 12 hours if none is named. Otherwise it waits and warns you.',
  },
] as const;

export function Reviews({ agent, settings }: SectionProps): ReactNode {
  const isSupported = settings.mode === 'supported';
  return (
    <Card
      flush
      title="Review before sending"
      description={
        isSupported
          ? 'What you choose waits in the inbox, where you send it, return it or drop it.'
          : 'Make it Supported to see its work before the person does.'
      }
    >
      {isSupported &&
        SWITCHES.map(({ key, title, description }) => (
          <Row key={key} title={title} description={description}>
            <Switch
              aria-label={title}
              checked={settings.review[key] === true}
              onCheckedChange={(on) => changeNow(agent, { review: { [key]: on } })}
            />
          </Row>
        ))}
    </Card>
  );
}
