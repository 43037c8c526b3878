import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { SmallButton } from '../../components/buttons.tsx';
import { useAction } from '../../lib/use-action.ts';
import { toast } from '../../stores/toasts.ts';

/** `save` resolves to the file that was written, or to null if the owner changed their mind. */
export function SaveButton(props: {
  save(): Promise<string | null>;
  label?: string;
  children: ReactNode;
}): ReactNode {
  const saving = useAction(async () => {
    const path = await props.save();
    if (path) toast(`Saved ${path}`);
  });
  return (
    <SmallButton aria-label={props.label} loading={saving.busy} onClick={() => saving.run()}>
      <Download size={13} /> {props.children}
    </SmallButton>
  );
}
