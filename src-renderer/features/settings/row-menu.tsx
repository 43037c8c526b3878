import { DropdownMenu, IconButton } from '@radix-ui/themes';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { attempt } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';

/** What can be done to one line of a list. */
export function RowMenu(props: {
  name: string;
  consequence: string;
  onEdit?: () => void;
  moveUp?: () => Promise<unknown>;
  remove(): Promise<unknown>;
}): ReactNode {
  const { onEdit, moveUp } = props;
  async function remove(): Promise<void> {
    const question = {
      title: `Remove ${props.name}?`,
      body: props.consequence,
      action: 'Remove',
      danger: true,
    };
    if (await confirm(question)) await props.remove();
  }
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>
        <IconButton variant="soft" color="gray" aria-label={`More for ${props.name}`}>
          <Ellipsis size={15} />
        </IconButton>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content align="end">
        {onEdit && <DropdownMenu.Item onSelect={() => onEdit()}>Change</DropdownMenu.Item>}
        {moveUp && (
          <DropdownMenu.Item onSelect={() => attempt(moveUp())}>Move up</DropdownMenu.Item>
        )}
        <DropdownMenu.Item color="red" onSelect={() => attempt(remove())}>
          Remove
        </DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
