import type { ReactNode } from 'react';
import { clip } from '../../src-shared/format.ts';
import { webLink } from '../../src-shared/web-link.ts';
import { call } from '../lib/ipc.ts';
import { attempt } from '../lib/use-action.ts';

const LONGEST_ADDRESS = 120;

export function openLink(url: string): void {
  attempt(call('app.openLink', { url }));
}

/** Opens in the owner's browser and always shows where it leads. Anything but http(s) is text. */
export function ExternalLink(props: { href: string; children?: ReactNode }): ReactNode {
  const { href, children } = props;
  const url = webLink(href);
  if (!url) return <bdi>{children ?? clip(href, LONGEST_ADDRESS)}</bdi>;
  const labelled = children != null && children !== href && children !== url;
  const address = clip(url, LONGEST_ADDRESS);
  return (
    <a
      className="external-link"
      href={url}
      title={url}
      onClick={(event) => {
        event.preventDefault();
        openLink(url);
      }}
    >
      <bdi>{labelled ? children : address}</bdi>
      {labelled && <bdi className="link-address"> ({address})</bdi>}
    </a>
  );
}
