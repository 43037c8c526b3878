import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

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
