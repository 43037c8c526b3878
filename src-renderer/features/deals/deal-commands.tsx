import type { ReactNode } from 'react';
import { formatTime, oneLine } from '../../../src-shared/format.ts';
import type { ArgsOf } from '../../../src-shared/ipc/index.ts';
import { Card } from '../../components/card.tsx';
import { CommandRun, endingOf } from '../../components/command-run.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { useQuery } from '../../lib/use-query.ts';

/** What the agent computed for a deal. Nothing shows until it has run a command. */
export function DealCommands(deal: ArgsOf<'deals.commands'>): ReactNode {
  const { commands = [], more } = useQuery('deals.commands', deal).data ?? {};
  if (commands.length === 0) return null;
  const older = more ? ` These are the last ${commands.length}; its timeline has them all.` : '';
  return (
    <Card
      title="Commands"
      description={`Run in a sandbox that reaches only this deal’s files.${older}`}
    >
      {commands.map(({ seq, time, command, output }) => (
        <Disclosure
          key={seq}
          title={<span className="command-line mono">{oneLine(command, 160)}</span>}
          note={`${endingOf(output)} · ${formatTime(time)}`}
        >
          <CommandRun command={command} output={output} />
        </Disclosure>
      ))}
    </Card>
  );
}
