import { Button, Flex } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { AgentSettings, SettingsChange } from '../../../src-shared/settings.ts';
import { ProblemNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { type Action, attempt, useInlineAction } from '../../lib/use-action.ts';
import { toast } from '../../stores/toasts.ts';

export interface SectionProps {
  agent: AgentSummary;
  settings: AgentSettings;
}

/** For a switch or a menu, which takes effect at once. */
export function changeNow({ id: agentId }: AgentSummary, change: SettingsChange): void {
  attempt(call('settings.change', { agentId, change }));
}

/** For a form, whose problem shows beside it. */
export function useSave(work: () => Promise<unknown>): Action<[]> {
  return useInlineAction(() => work().then(() => toast('Saved')));
}

export function SaveBar({ save, changed }: { save: Action<[]>; changed: boolean }): ReactNode {
  return (
    <>
      <ProblemNote problem={save.problem} />
      <Flex justify="end" className="save-bar" data-changed={changed}>
        <Button type="submit" disabled={!changed} loading={save.busy}>
          Save
        </Button>
      </Flex>
    </>
  );
}
