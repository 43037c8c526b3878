import type { ReactNode } from 'react';
import { StrangerText } from './stranger-text.tsx';

/** A list on the left, and what is chosen from it on the right. */
export function Split(props: {
  label: string;
  head?: ReactNode;
  foot?: ReactNode;
  list: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="split">
      <section className="split-side" aria-label={props.label}>
        {props.head && <div className="split-head">{props.head}</div>}
        <div className="split-list">{props.list}</div>
        {props.foot && <div className="split-foot">{props.foot}</div>}
      </section>
      <div className="fill">{props.children}</div>
    </div>
  );
}

export function SplitItem(props: {
  title: string;
  current: boolean;
  onClick(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <button
      type="button"
      className="split-item"
      aria-current={props.current || undefined}
      onClick={props.onClick}
    >
      <span className="split-item-title">
        <StrangerText text={props.title} lines={2} />
      </span>
      <span className="split-item-facts">{props.children}</span>
    </button>
  );
}
