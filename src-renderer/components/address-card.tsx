import { Button } from '@radix-ui/themes';
import { type ReactNode, useState } from 'react';
import { useInlineAction } from '../lib/use-action.ts';
import { Card } from './card.tsx';
import { Form, Input, QuietButton } from './inputs.tsx';
import { ProblemNote, TextNote } from './note.tsx';

/** A feature that a secret address switches on. The address is never shown again. */
export function AddressCard(props: {
  title: string;
  description: string;
  label: string;
  example: string;
  /** A sentence while it is on. */
  standing: string | null;
  problem?: string | null;
  /** Null switches it off. */
  save(address: string | null): Promise<unknown>;
}): ReactNode {
  const { title, standing, problem } = props;
  const [address, setAddress] = useState('');
  const save = useInlineAction(async () => {
    await props.save(standing ? null : address);
    setAddress('');
  });
  const switchOff = (
    <QuietButton label={`Switch off: ${title}`} busy={save.busy} onClick={() => save.run()}>
      Switch off
    </QuietButton>
  );
  const switchOn = (
    <Button
      type="submit"
      aria-label={`Switch on: ${title}`}
      disabled={!address}
      loading={save.busy}
    >
      Switch on
    </Button>
  );
  return (
    <Form onSubmit={() => save.run()}>
      <Card title={title} description={props.description} actions={standing && switchOff}>
        {standing ? (
          <TextNote tone={problem ? 'problem' : 'good'} text={problem ?? standing} />
        ) : (
          <Input
            secret
            label={props.label}
            hint={`Like ${props.example}`}
            value={address}
            onChange={setAddress}
            action={switchOn}
          />
        )}
        <ProblemNote problem={save.problem} />
      </Card>
    </Form>
  );
}
