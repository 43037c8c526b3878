import { Tabs } from '@radix-ui/themes';
import { type MouseEvent, type ReactNode, useEffect } from 'react';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { AGENT_TABS, type AgentRoute, type AgentTab } from '../../src-shared/ipc/route.ts';
import { lazyScreen } from '../components/lazy-screen.tsx';
import { onPush } from '../lib/ipc.ts';
import { openAgent } from '../stores/route.ts';
import { AgentHeader } from './agent-header.tsx';
import { ScreenBoundary } from './screen-boundary.tsx';
import { TABS } from './screens.ts';

const BrokenAgent = lazyScreen(() => import('./broken-agent.tsx'));

/** Radix moves the focus by script, which would draw the keyboard's ring after a click. */
function focusWithoutRing({ currentTarget }: MouseEvent<HTMLElement>): void {
  currentTarget.focus({ focusVisible: false });
}

export function AgentScreen({ entry, route }: { entry: AgentEntry; route: AgentRoute }): ReactNode {
  useEffect(
    () => onPush((push) => push.type === 'tab' && openAgent(entry.id, push.tab)),
    [entry.id],
  );
  if (!entry.ok) return <BrokenAgent entry={entry} />;
  const { View } = TABS[route.tab];
  return (
    <>
      <AgentHeader agent={entry} />
      <Tabs.Root
        className="fill"
        value={route.tab}
        onValueChange={(tab) => openAgent(entry.id, tab as AgentTab)}
      >
        <Tabs.List className="tab-bar" aria-label="Agent">
          {AGENT_TABS.map((tab) => (
            <Tabs.Trigger key={tab} value={tab} onMouseDown={focusWithoutRing}>
              {TABS[tab].label}
              {tab === 'inbox' && entry.notices > 0 && (
                <span className="count" data-quiet={entry.needsOwner === 0}>
                  {entry.notices}
                </span>
              )}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content key={route.tab} value={route.tab} className="fill" tabIndex={-1}>
          <ScreenBoundary>
            <View agent={entry} route={route} />
          </ScreenBoundary>
        </Tabs.Content>
      </Tabs.Root>
    </>
  );
}
