import { IconButton } from '@radix-ui/themes';
import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../lib/ipc.ts';
import { attempt } from '../lib/use-action.ts';
import { toast } from '../stores/toasts.ts';
import { Caption } from './caption.tsx';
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

export function Labelled({ label, value }: { label: string; value: unknown }): ReactNode {
  return (
    <>
      <Caption>{label}</Caption>
      <CodeBlock value={value} />
    </>
  );
}
