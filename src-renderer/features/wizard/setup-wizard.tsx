import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WizardPath } from '../../../src-shared/ipc/route.ts';
import { PracticeBadge } from '../../components/badges.tsx';
import { SmallButton } from '../../components/buttons.tsx';
import { Loaded } from '../../components/note.tsx';
import { Screen } from '../../components/page.tsx';
import { call } from '../../lib/ipc.ts';
import { useAction } from '../../lib/use-action.ts';
import { useLoad, useQuery } from '../../lib/use-query.ts';
import { confirm } from '../../stores/confirm.ts';
import { navigate } from '../../stores/route.ts';
import { ConfirmPage } from './confirm-page.tsx';
import { PAGE_LABELS, pageAsking, type PageName, pagesOf } from './pages.ts';
import {
  BrandPage,
  IdentityPage,
  RailPage,
  RegisterPage,
  TokenPage,
  WherePage,
} from './questions.tsx';
import { ReadyPage } from './ready-page.tsx';
import { closeSetup, goTo, openSetup, useSetup } from './setup-store.ts';

const PAGES = {
  token: TokenPage,
  rail: RailPage,
  brand: BrandPage,
  identity: IdentityPage,
  where: WherePage,
  register: RegisterPage,
  confirm: ConfirmPage,
};

function Steps({ current }: { current: PageName }): ReactNode {
  const { answers, problems, busy, committed } = useSetup();
  const pages = pagesOf(answers);
  return (
    <ol className="wizard-steps" aria-label="Steps">
      {pages.map((page, index) => {
        const done = index < pages.indexOf(current);
        const faulty = problems.some(({ field }) => pageAsking(field, answers) === page);
        return (
          <li
            key={page}
            aria-current={page === current ? 'step' : undefined}
            data-done={done}
            data-faulty={faulty}
          >
            <button
              type="button"
              disabled={!done || busy || committed || current === 'ready'}
              onClick={() => goTo(page)}
            >
              <span className="wizard-mark" aria-hidden>
                {faulty ? '!' : done ? <Check size={12} /> : index + 1}
              </span>
              {PAGE_LABELS[page]}
            </button>
          </li>
        );
      })}
    </ol>
  );
}

const DISCARDING = {
  draft: 'Your answers are forgotten. Nothing has been registered.',
  committed:
    'The agent leaves your list. The bench may know it already, so its folder is kept, and “Import an agent folder” brings it back.',
};

/** Stop, leave and discard work at every step, however long that step takes. */
function WaysOut(): ReactNode {
  const busy = useSetup((setup) => setup.busy);
  const stop = useAction(() => call('wizard.stop', {}));
  const leave = useAction(async () => {
    if ((await call('wizard.place', {})).committed) await closeSetup();
    navigate({ screen: 'welcome' });
  });
  const discard = useAction(async () => {
    const { committed } = await call('wizard.place', {});
    const body = DISCARDING[committed ? 'committed' : 'draft'];
    if (!(await confirm({ title: 'Discard this setup?', body, action: 'Discard', danger: true })))
      return;
    await closeSetup({ discard: true });
    navigate({ screen: 'welcome' });
  });
  return (
    <>
      {busy && (
        <SmallButton loading={stop.busy} onClick={() => stop.run()}>
          Stop
        </SmallButton>
      )}
      <SmallButton loading={leave.busy} onClick={() => leave.run()}>
        Finish later
      </SmallButton>
      <SmallButton loading={discard.busy} onClick={() => discard.run()}>
        Discard
      </SmallButton>
    </>
  );
}

function Pages(): ReactNode {
  const { page: saved, answers, busy } = useSetup();
  const checks = useQuery('wizard.checks', busy ? {} : null, { refreshOn: ['wizard'] });
  const running = (busy && checks.data) || undefined;
  const page = running ? 'ready' : saved;
  const View = page === 'ready' ? undefined : PAGES[page];
  const pastWhere = page === 'register' || page === 'confirm' || page === 'ready';
  return (
    <Screen
      title={answers.registered ? 'Connect a registered agent' : 'Set up an agent'}
      badge={pastWhere && answers.bench === 'practice' && <PracticeBadge />}
      actions={<WaysOut />}
    >
      <Steps current={page} />
      {View ? <View /> : <ReadyPage running={running} />}
    </Screen>
  );
}

export function SetupWizard({ path }: { path: WizardPath | undefined }): ReactNode {
  const opened = useLoad(path ?? 'resume', () => openSetup(path));
  return <Loaded query={opened}>{() => <Pages />}</Loaded>;
}
