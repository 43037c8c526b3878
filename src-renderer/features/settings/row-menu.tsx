import { DropdownMenu, IconButton } from '@radix-ui/themes';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { attempt } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';

/** Change and Remove, for one line of a list. */
export function RowMenu(props: {
  name: string;
  consequence: string;
  onEdit(): void;
  remove(): Promise<unknown>;
}): ReactNode {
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
        <DropdownMenu.Item onSelect={() => props.onEdit()}>Change</DropdownMenu.Item>
        <DropdownMenu.Item color="red" onSelect={() => attempt(remove())}>
          Remove
        </DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
