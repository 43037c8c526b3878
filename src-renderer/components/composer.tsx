import { Button, TextArea } from '@radix-ui/themes';
import { type ReactNode, useEffect, useRef } from 'react';
import { useInlineAction } from '../lib/use-action.ts';
import { useDraft } from '../lib/use-draft.ts';
import { ProblemNote } from './note.tsx';

/** A box for a message. Enter sends and Shift+Enter breaks the line. Unsent words stay in it. */
export function Composer(props: {
  /** Names what the words are for. They are kept under it while the box is off the screen. */
  draft: string;
  label: string;
  placeholder: string;
  action?: string;
  disabled?: boolean;
  /** Resolves to false if the words were not sent after all. */
  send(words: string): Promise<unknown>;
}): ReactNode {
  const [words, setWords, discard] = useDraft(props.draft, '');
  const latest = useRef(words);
  useEffect(() => void (latest.current = words));
  const ready = !props.disabled && words.trim() !== '';
  const send = useInlineAction(async () => {
    if ((await props.send(words.trim())) !== false && latest.current === words) discard();
  });
  return (
    <div className="stack">
      <ProblemNote problem={send.problem} />
      <div className="composer">
        <TextArea
          aria-label={props.label}
          placeholder={props.placeholder}
          disabled={props.disabled}
          value={words}
          onChange={(event) => setWords(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            if (ready) send.run();
          }}
        />
        <Button disabled={!ready} loading={send.busy} onClick={send.run}>
          {props.action ?? 'Send'}
        </Button>
      </div>
    </div>
  );
}
