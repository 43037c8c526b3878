import { Flex, Heading, Text } from '@radix-ui/themes';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconTile } from './card.tsx';

/** Says what will appear here and how to make it happen. */
export function EmptyState(props: {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  /** For use inside a card. */
  compact?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="empty-state" data-compact={props.compact}>
      <IconTile icon={props.icon} />
      <Heading as="h2" size={props.compact ? '2' : '3'} mt="3">
        {props.title}
      </Heading>
      <Text as="div" size="2" color="gray" mt="1">
        {props.children}
      </Text>
      {props.actions && (
        <Flex gap="2" mt="4" wrap="wrap" justify="center">
          {props.actions}
        </Flex>
      )}
    </div>
  );
}
