import { Button, Flex } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import { StrangerText } from '../../components/stranger-text.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';
import { toast } from '../../stores/toasts.ts';

export function TermsButton(props: { agentId: string; onAccepted?(): void }): ReactNode {
  const { agentId, onAccepted } = props;
  const read = useAction(async () => {
    const { title, version, paragraphs } = await call('inbox.terms', { agentId });
    const agreed = await confirm({
      title: title || 'The bench’s terms',
      body: `Version ${version}. You accept as the party responsible for this agent.`,
      action: 'Accept the terms',
      detail: (
        <Flex
          className="card"
          direction="column"
          gap="2"
          p="3"
          maxHeight="44vh"
          style={{ overflowY: 'auto' }}
          tabIndex={0}
        >
          {paragraphs.map((text, index) => (
            <div key={index}>
              <StrangerText text={text} />
            </div>
          ))}
        </Flex>
      ),
    });
    if (!agreed) return;
    await call('inbox.acceptTerms', { agentId, version });
    toast('Terms accepted');
    onAccepted?.();
  });
  return (
    <Button loading={read.busy} onClick={read.run}>
      Read the terms
    </Button>
  );
}
