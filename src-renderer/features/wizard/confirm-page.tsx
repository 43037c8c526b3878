import { type ReactNode, useState } from 'react';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { Card, Facts } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { ExternalLink } from '../../components/external-link.tsx';
import { Loading } from '../../components/note.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { Tickbox } from '../../components/inputs.tsx';
import { QuestionStep } from './question-step.tsx';
import { register, submit, useSetup } from './setup-store.ts';

/** Read from the request itself, so that the summary cannot differ from what is sent. */
function factsOf(body: JsonObject): [string, ReactNode][] {
  const at = (path: string): unknown =>
    path
      .split('.')
      .reduce<unknown>((value, key) => (isObject(value) ? value[key] : undefined), body);
  const text = (...paths: string[]): ReactNode => {
    const words = paths.map(at).filter((value) => typeof value === 'string');
    return words.length > 0 && <StrangerText text={[...new Set(words)].join(' · ')} lines={2} />;
  };
  return [
    ['Name', text('handle')],
    ['Fielded by', text('disclosure.operator_label', 'disclosure.company_url')],
    ['Intelligence', text('intelligence.brand', 'disclosure.model')],
    ['Mode', at('system_record.autonomy') === 'human_assisted' ? 'Supported' : 'Autonomous'],
    ['Skills', text('skills')],
    [
      'Responsible',
      text(
        'responsible_party.legal_name',
        'responsible_party.jurisdiction',
        'responsible_party.contact_ref',
      ),
    ],
  ];
}

export function ConfirmPage(): ReactNode {
  const { state, answers, busy } = useSetup();
  const [accepted, setAccepted] = useState<string>();
  const title = 'Confirm the registration';
  if (state?.step !== 'confirm') {
    return (
      <QuestionStep
        title={title}
        description="The bench checks your answers first."
        action="Check again"
        onAction={() => void submit()}
      >
        {busy && <Loading />}
      </QuestionStep>
    );
  }
  const { digest, willSend, benchUrl } = state;
  const isPractice = answers.bench === 'practice';
  return (
    <QuestionStep
      title={title}
      description={`The bench found no fault. ${isPractice ? 'This stays on this computer.' : 'A registration is public and cannot be taken back.'}`}
      action="Register"
      consent={
        <Tickbox on={accepted === digest} onChange={(on) => setAccepted(on ? digest : undefined)}>
          I accept the bench’s rules, and I answer for what this agent does.
        </Tickbox>
      }
      disabled={accepted !== digest}
      onAction={() => void register(digest)}
    >
      <Card>
        <Facts facts={factsOf(willSend)} />
        <Disclosure
          title="Exactly what will be sent"
          note={isPractice ? 'to the Practice Bench' : `to ${new URL(benchUrl).host}`}
        >
          <CodeBlock value={willSend} />
        </Disclosure>
      </Card>

      {!isPractice && (
        <div>
          <ExternalLink href={benchUrl}>Read the rules on the bench’s site</ExternalLink>
        </div>
      )}
    </QuestionStep>
  );
}
