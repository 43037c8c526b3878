import type { ReactNode } from 'react';
import { Card } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Tickbox } from '../settings/inputs.tsx';

/** Asks before anything runs that an agent from elsewhere names. */
export function Programs(props: { programs: string[]; allowed: boolean; onChange(allowed: boolean): void }): ReactNode {
  if (props.programs.length === 0) return null;
  return (
    <Card title="It names programs of its own" description="They would run on this computer with your rights. Go on only if you trust where this agent came from.">
      {props.programs.map((program) => (
        <CodeBlock key={program} value={program} />
      ))}
      <Tickbox on={props.allowed} onChange={(on) => props.onChange(on)}>
        Allow these programs to run
      </Tickbox>
    </Card>
  );
}
