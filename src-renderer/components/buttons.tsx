import { Button, IconButton } from '@radix-ui/themes';
import { X } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

type ButtonProps = ComponentProps<typeof Button>;

/** The look of an action that is not a view's main one. */
export function GrayButton(props: ButtonProps): ReactNode {
  return <Button variant="soft" color="gray" {...props} />;
}

/** The same for a toolbar, a heading or a row. */
export function SmallButton(props: ButtonProps): ReactNode {
  return <GrayButton size="1" {...props} />;
}

export function CloseButton(props: { label: string; onClick(): void }): ReactNode {
  return (
    <IconButton
      size="1"
      variant="ghost"
      color="gray"
      aria-label={props.label}
      onClick={props.onClick}
    >
      <X size={14} />
    </IconButton>
  );
}

/** An action among words, which looks like a link. */
export function TextButton(props: { onClick(): void; children: ReactNode }): ReactNode {
  return <button type="button" className="text-button" {...props} />;
}
