import { IconButton } from '@radix-ui/themes';
import { ChevronRight, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../lib/ipc.ts';
import { attempt } from '../lib/use-action.ts';
import { toast } from '../stores/toasts.ts';
import { useLongText } from './stranger-text.tsx';

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const copy = (): void => attempt(call('app.copy', { text }).then(() => toast('Copied')));
  return (
    <IconButton size="1" variant="ghost" color="gray" aria-label={label} onClick={copy}>
      <Copy size={13} />
    </IconButton>
  );
}

/** Text exactly as it is, or any other value as JSON. */
export function CodeBlock({ value }: { value: unknown }): ReactNode {
  const text = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  const [shown, more] = useLongText(text, 8000);
  return (
    <div className="code-block">
      <pre className="stranger" tabIndex={0}>
        {shown} {more}
      </pre>
      <CopyButton text={text} />
    </div>
  );
}

/** Detail that is one click deeper. What it holds is not rendered until it is opened. */
export function Disclosure(props: {
  title: ReactNode;
  note?: ReactNode;
  defaultOpen?: boolean;
  children: ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(props.defaultOpen ?? false);
  return (
    <div className="disclosure">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight size={14} />
        <span className="grow">{props.title}</span>
        {props.note && <span className="disclosure-note">{props.note}</span>}
      </button>
      {open && <div className="disclosure-body">{props.children}</div>}
    </div>
  );
}
