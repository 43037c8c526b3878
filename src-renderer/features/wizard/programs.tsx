import type { ReactNode } from 'react';
import { Card } from '../../components/card.tsx';
import { CodeBlock } from '../../components/code-block.tsx';
import { Tickbox } from '../../components/inputs.tsx';

/** What an agent from elsewhere would run. Nothing does until `AllowPrograms` is ticked. */
export function Programs({ programs }: { programs: string[] }): ReactNode {
  if (programs.length === 0) return null;
  return (
    <Card
      title="It names programs of its own"
      description="They would run with your rights. Go on only if you trust where it came from."
    >
      {programs.map((program) => (
        <CodeBlock key={program} value={program} />
      ))}
    </Card>
  );
}

export function AllowPrograms(props: { on: boolean; onChange(on: boolean): void }): ReactNode {
  return <Tickbox {...props}>Allow these programs to run</Tickbox>;
}
