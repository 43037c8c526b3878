import type { ReactNode } from 'react';
import { Note, ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useDraft } from '../../lib/use-draft.ts';
import { useQuery } from '../../lib/use-query.ts';
import { RailForm } from '../rail/rail-form.tsx';
import { Form } from '../../components/inputs.tsx';
import { Fallbacks } from './fallbacks.tsx';
import { draftKey, SaveBar, type SectionProps, useSave } from './section.tsx';

const OTHER_RAILS: Record<string, string> = {
  demo: 'This agent runs on the demo brain, a script that only works in practice. Choose a real model to see real work.',
  module:
    'This agent reaches its model through a module of its own. Choosing a rail here replaces that.',
};

function ModelForm({ agent, settings: { rail: saved } }: SectionProps): ReactNode {
  const agentId = agent.id;
  const [choice, setChoice, discardChoice] = useDraft(draftKey(agentId, 'rail', 'choice'), saved);
  const [key, setKey, discardKey] = useDraft(draftKey(agentId, 'rail', 'key'), '', {
    inMemory: true,
  });
  function discard(): void {
    discardChoice();
    discardKey();
  }
  const keys = useQuery('settings.savedKeys', { agentId }, { refreshOn: [] });
  const save = useSave(async () => {
    await call('rail.save', { agentId, choice, key });
    discard();
    keys.refresh();
  });
  const originOf = (address = ''): string | undefined => URL.parse(address.trim())?.origin;
  const sameServer =
    choice.rail === saved.rail && originOf(choice.modelUrl) === originOf(saved.modelUrl);
  return (
    <Form onSubmit={() => save.run()}>
      <ProblemNote problem={keys.problem} />
      <RailForm
        agentId={agentId}
        choice={choice}
        onChange={(change) =>
          setChoice(change.rail === saved.rail && change.rail ? saved : { ...choice, ...change })
        }
        apiKey={key}
        onApiKey={setKey}
        hasSavedKey={sameServer && keys.data?.model}
      />
      <SaveBar
        save={save}
        onDiscard={discard}
        changed={key !== '' || JSON.stringify(choice) !== JSON.stringify(saved)}
      />
    </Form>
  );
}

export function ModelSection(props: SectionProps): ReactNode {
  const note = OTHER_RAILS[props.agent.rail];
  return (
    <Page
      narrow
      title="Model"
      description="The intelligence that does the thinking, and how it is paid for."
    >
      {note && <Note>{note}</Note>}
      <ModelForm key={JSON.stringify(props.settings.rail)} {...props} />
      <Fallbacks key={`fallbacks of ${JSON.stringify(props.settings.rail)}`} agent={props.agent} />
    </Page>
  );
}
