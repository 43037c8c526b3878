import { Button, Flex } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { SettingsSection } from '../../../src-shared/ipc/route.ts';
import type { AgentSettings, SettingsChange } from '../../../src-shared/settings.ts';
import { ProblemNote } from '../../components/note.tsx';
import { call } from '../../lib/ipc.ts';
import { type Action, attempt, useInlineAction } from '../../lib/use-action.ts';
import { toast } from '../../stores/toasts.ts';

export interface SectionProps {
  agent: AgentSummary;
  settings: AgentSettings;
}

/** The key of one input's draft. Without `input`, the prefix of all the drafts of that section. */
export function draftKey(agentId: string, section: SettingsSection, input = ''): string {
  return `${agentId}:settings:${section}:${input}`;
}

/** For a switch or a menu, which takes effect at once. */
export function changeNow({ id: agentId }: AgentSummary, change: SettingsChange): void {
  attempt(call('settings.change', { agentId, change }));
}

/** For a form, whose problem shows beside it. */
export function useSave(work: () => Promise<unknown>): Action<[]> {
  return useInlineAction(() => work().then(() => toast('Saved')));
}

export function SaveBar(props: {
  save: Action<[]>;
  changed: boolean;
  onDiscard?(): void;
}): ReactNode {
  const { save, changed } = props;
  return (
    <>
      <ProblemNote problem={save.problem} />
      <Flex justify="end" gap="2" className="save-bar" data-changed={changed}>
        {changed && props.onDiscard && (
          <Button
            type="button"
            color="gray"
            highContrast
            variant="surface"
            onClick={() => props.onDiscard?.()}
          >
            Discard changes
          </Button>
        )}
        <Button type="submit" disabled={!changed} loading={save.busy}>
          Save
        </Button>
      </Flex>
    </>
  );
}
