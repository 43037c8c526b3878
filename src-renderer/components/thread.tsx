import type { ReactNode } from 'react';
import { oneLine } from '../../src-shared/format.ts';
import { Markdown } from './markdown.tsx';
import { RelativeTime } from './relative-time.tsx';

export interface ThreadMessage {
  author: string;
  /** True for the side that the owner is on. */
  ours: boolean;
  text: string;
  time: string;
}

export function Thread({ messages }: { messages: ThreadMessage[] }): ReactNode {
  return messages.map(({ author, ours, text, time }, index) => (
    <div key={index} className="message" data-ours={ours}>
      <div className="message-head">
        <bdi>{oneLine(author, 40)}</bdi> · <RelativeTime time={time} />
      </div>
      <div className="message-body">
        <Markdown text={text} />
      </div>
    </div>
  ));
}
