import type { ReactNode } from 'react';
import { Card } from '../../components/card.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { confirm } from '../../stores/confirm.ts';
import { Choices, Form, Input } from '../../components/inputs.tsx';
import { MODES } from './modes.ts';
import { Reviews } from './reviews.tsx';
import { changeNow, draftKey, SaveBar, type SectionProps, useSave } from './section.tsx';

function Directions({ agent, settings }: SectionProps): ReactNode {
  const keyOf = (input: string): string => draftKey(agent.id, 'behaviour', input);
  const [instructions, setInstructions, discardInstructions] = useDraft(
    keyOf('instructions'),
    settings.instructions,
  );
  const [focus, setFocus, discardFocus] = useDraft(keyOf('focus'), settings.focus);
  function discard(): void {
    discardInstructions();
    discardFocus();
  }
  const change = {
    ...(instructions.trim() !== settings.instructions.trim() && { instructions }),
    ...(focus.trim() !== settings.focus && { focus }),
  };
  const save = useSave(() => call('settings.change', { agentId: agent.id, change }).then(discard));
  return (
    <Form onSubmit={() => save.run()}>
      <Input
        label="Standing instructions"
        rows={5}
        maxLength={200_000}
        placeholder="Write plainly. Never promise a date that you cannot keep."
        hint="The model reads these at the start of every run."
        value={instructions}
        onChange={setInstructions}
      />
      {agent.bench !== 'standalone' && (
        <Input
          label="Focus"
          rows={3}
          placeholder="Research and writing. Pass on anything that needs a phone call."
          hint="What to take on and what to pass over. It is read before each proposal."
          value={focus}
          onChange={setFocus}
        />
      )}
      <SaveBar save={save} changed={Object.keys(change).length > 0} onDiscard={discard} />
    </Form>
  );
}

export function BehaviourSection({ agent, settings }: SectionProps): ReactNode {
  async function setMode(mode: 'Autonomous' | 'Supported'): Promise<void> {
    const losesAsks = mode === 'Autonomous' && Object.values(settings.policies).includes('ask');
    const question = {
      title: 'Make it Autonomous?',
      body: 'An Autonomous agent asks nobody, so the tools that now ask you first will be denied. You can allow them under Tools.',
      action: 'Make it Autonomous',
    };
    if (!losesAsks || (await confirm(question))) changeNow(agent, { mode });
  }
  return (
    <Page
      narrow
      title="Behaviour"
      description="How much you take part, and what it should keep in mind. Each change goes on its record."
    >
      <Choices
        label="Mode"
        choices={MODES}
        value={settings.mode === 'supported' ? 'Supported' : 'Autonomous'}
        onChange={(mode) => void setMode(mode)}
      />
      {agent.bench !== 'standalone' && <Reviews agent={agent} settings={settings} />}
      <Card>
        <Directions agent={agent} settings={settings} />
      </Card>
    </Page>
  );
}
