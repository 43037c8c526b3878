import { DropdownMenu } from '@radix-ui/themes';
import { type ReactNode, useRef, useState } from 'react';
import type { PersonActionType, PracticeWant } from '../../../src-shared/practice.ts';
import { SmallButton } from '../../components/buttons.tsx';
import { WordsDialog, type WordsRequest } from '../../components/words-dialog.tsx';
import { attempt } from '../../lib/use-action.ts';
import { act, toPersonFile, WATCHABLE_SCRIPT } from './act.ts';

/** What a person does less often. Only what the bench would accept now is offered. */
export function WantMenu({ want }: { want: PracticeWant }): ReactNode {
  const wantId = want.id;
  const [request, setRequest] = useState<WordsRequest>();
  const picker = useRef<HTMLInputElement>(null);

  const moves: [type: PersonActionType, label: string, choose: () => void][] = [
    [
      'set-script',
      want.script ? 'Play this want myself' : 'Let a scripted person play it',
      () =>
        attempt(act({ type: 'set-script', wantId, script: want.script ? null : WATCHABLE_SCRIPT })),
    ],
    ['attach', 'Give the agent a file…', () => picker.current?.click()],
    ['nudge', 'End the agent’s wait', () => attempt(act({ type: 'nudge', wantId }))],
    [
      'outside-reply',
      'Answer its email…',
      () =>
        setRequest({
          title: 'Answer the agent’s email',
          description: 'You play whoever it wrote to.',
          label: 'Reply',
          action: 'Send reply',
          submit: (text) => act({ type: 'outside-reply', wantId, text }),
        }),
    ],
    [
      'fail-step',
      'Fail this deal…',
      () =>
        setRequest({
          title: 'Fail this deal?',
          description: 'The deal ends as failed, and the want is posted again.',
          label: 'Reason',
          action: 'Fail the deal',
          danger: true,
          submit: (reason) => act({ type: 'fail-step', wantId, reason }),
        }),
    ],
    ['repost', 'Post it again', () => attempt(act({ type: 'repost', wantId }))],
    ['close-want', 'Take it off the board', () => attempt(act({ type: 'close-want', wantId }))],
  ];
  const offered = moves.filter(([type]) => want.can.includes(type));

  return (
    <>
      {offered.length > 0 && (
        <DropdownMenu.Root>
          <DropdownMenu.Trigger>
            <SmallButton>
              More <DropdownMenu.TriggerIcon />
            </SmallButton>
          </DropdownMenu.Trigger>
          <DropdownMenu.Content align="end" variant="soft">
            {offered.map(([type, label, choose]) => (
              <DropdownMenu.Item key={type} onSelect={choose}>
                {label}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Root>
      )}
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          const chosen = target.files?.[0];
          if (chosen)
            attempt(toPersonFile(chosen).then((file) => act({ type: 'attach', wantId, file })));
          target.value = '';
        }}
      />
      {request && <WordsDialog {...request} onClose={() => setRequest(undefined)} />}
    </>
  );
}
