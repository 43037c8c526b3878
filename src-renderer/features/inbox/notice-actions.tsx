import { Button, Flex } from '@radix-ui/themes';
import { createElement, type ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { SettingsSection } from '../../../src-shared/ipc/route.ts';
import {
  APP_SETTINGS_ACTION,
  FINISH_SETUP_ACTION,
  NEW_TOOLS_ACTION,
  type NewNotice,
  remedyOf,
} from '../../../src-shared/notice.ts';
import { Composer } from '../../components/composer.tsx';
import { openLink } from '../../components/external-link.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { confirm } from '../../stores/confirm.ts';
import { navigate, openAgent } from '../../stores/route.ts';
import { toast } from '../../stores/toasts.ts';
import { ResetButton } from '../loop-guard/reset-button.tsx';
import { SignInButton } from '../settings/sign-in-button.tsx';
import { finishSetup } from '../wizard/finish-setup.ts';
import { Approval } from './approval.tsx';
import { Review } from './review.tsx';
import { TermsButton } from './terms-button.tsx';

interface NoticeProps {
  agent: AgentSummary;
  notice: NewNotice;
}

function Action(props: { label: string; main?: boolean; work(): unknown }): ReactNode {
  const action = useAction(async () => props.work());
  return (
    <Button
      variant={props.main ? 'solid' : 'soft'}
      color={props.main ? undefined : 'gray'}
      loading={action.busy}
      onClick={action.run}
    >
      {props.label}
    </Button>
  );
}

async function checkPayout(agentId: string): Promise<void> {
  const { ready, stillNeeded } = await call('inbox.checkPayout', { agentId });
  if (ready) return toast('Payouts are ready');
  const needs = stillNeeded.length > 0 ? ` Still needed: ${stillNeeded.join('; ')}` : '';
  throw new Error(`Payouts are not ready yet.${needs}`);
}

async function stopPythonService(agentId: string): Promise<void> {
  const body = 'It is stopped and no longer starts at login. A copy of its service file is kept.';
  if (await confirm({ title: 'Stop the Python service?', body, action: 'Stop it' })) {
    await call('settings.stopPython', { agentId });
  }
}

function buttonsFor({ agent, notice }: NoticeProps): ReactNode[] {
  const agentId = agent.id;
  const { link, want, round, data = {}, needsOwner: main } = notice;
  const go = (label: string, work: () => unknown): ReactNode => (
    <Action label={label} main={main} work={work} />
  );
  const also = (label: string, work: () => unknown): ReactNode => (
    <Action label={label} work={work} />
  );
  const settings = (section: SettingsSection) => () => openAgent(agentId, 'settings', { section });
  const retry =
    (main || notice.kind === 'wait') &&
    also('Try again now', () => call('inbox.retry', { agentId }).then(() => toast('Trying again')));
  const deal = () => openAgent(agentId, 'deals', { want, round });

  switch (remedyOf(notice)) {
    case 'resume':
      return [go('Resume', () => call('agent.start', { agentId })), also('Open the deal', deal)];
    case 'sign-in':
      if (data.code === 'window_too_small') return [go('Model settings', settings('rail')), retry];
      return [<SignInButton agent={agent} />, also('Model settings', settings('rail')), retry];
    case 'token':
      return [go('Replace the token', settings('bench')), retry];
    case 'terms':
      return [<TermsButton agentId={agentId} />];
    case 'payout':
      return [
        agent.bench === 'practice'
          ? go('Set up in Practice', () => navigate({ screen: 'practice' }))
          : link && go('Set up payouts', () => openLink(link)),
        also('Check again', () => checkPayout(agentId)),
      ];
    case 'deadline':
      return [go('Open the deal', deal)];
    case 'review':
      return [go('Open the inbox', () => openAgent(agentId, 'inbox')), also('Open the deal', deal)];
    case 'fallback':
      return [go('Model settings', settings('rail'))];
    case 'limit':
      if (typeof data.proposed === 'number') {
        const change = { spend: { day_tokens: data.proposed } };
        return [
          go('Set that cap', () => call('settings.change', { agentId, change })),
          also('Choose another', settings('caps')),
        ];
      }
      return String(data.cap).startsWith('all')
        ? [go('Change the shared cap', () => navigate({ screen: 'app-settings' }))]
        : [go('Change the caps', settings('caps'))];
    case 'parked':
      return [
        typeof data.workKey === 'string' && (
          <ResetButton agentId={agentId} workKey={data.workKey} parked />
        ),
        also('See why', () => openAgent(agentId, 'loop-guard')),
      ];
    case 'line': {
      const { line } = data;
      const offered = line === 'attention' || line === 'items';
      return [
        offered &&
          go(`Switch to the ${line === 'items' ? 'item' : line} line`, () =>
            call('inbox.useLine', { agentId, line }),
          ),
        retry,
      ];
    }
    case 'wait':
      return [retry];
    case 'tool':
      return [go('Tool settings', settings('tools'))];
    case 'storage':
      return [retry, also('Show its folder', () => call('agent.showFolder', { agentId }))];
    case 'bench':
      return [
        link && go('Open the bench', () => openLink(link)),
        want && also('Open the deal', deal),
        retry,
      ];
    case 'setup':
      if (data.action === NEW_TOOLS_ACTION) {
        const accept = (): Promise<void> =>
          call('inbox.acceptNewTools', { agentId }).then(() => toast('Settings saved'));
        return [
          <Action label="Accept" main work={accept} />,
          also('Choose in Settings', settings('tools')),
        ];
      }
      if (data.action === APP_SETTINGS_ACTION)
        return [go('App settings', () => navigate({ screen: 'app-settings' }))];
      if (data.action === FINISH_SETUP_ACTION)
        return [go('Finish the setup', () => finishSetup(agentId))];
      if (data.action === 'stop-python-service') {
        return [go('Stop the Python service', () => stopPythonService(agentId)), retry];
      }
      return [main && go('Run Doctor', settings('doctor')), retry];
    case 'update':
      return [link && go('See the release', () => openLink(link))];
    case 'learning':
      return [go('Open Rules', () => openAgent(agentId, 'rules'))];
    default:
      return [];
  }
}

/** The way to settle a notice, by its kind. */
export function NoticeActions({ agent, notice }: NoticeProps): ReactNode {
  const { runId } = notice;
  if (notice.kind === 'approval') return <Approval agentId={agent.id} notice={notice} />;
  if (notice.kind === 'review') return <Review agentId={agent.id} notice={notice} />;
  if (notice.kind === 'question' && runId) {
    const send = (answer: string): Promise<void> =>
      call('inbox.answer', { agentId: agent.id, runId, answer }).then(() => toast('Answer sent'));
    return (
      <Composer
        draft={`${agent.id}:answer:${runId}`}
        label="Your answer"
        placeholder="Your answer…"
        action="Answer"
        send={send}
      />
    );
  }
  const buttons = buttonsFor({ agent, notice }).filter(Boolean);
  return buttons.length > 0 && createElement(Flex, { gap: '2', wrap: 'wrap' }, ...buttons);
}
