import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { PracticeBadge } from '../../components/badges.tsx';
import { SmallButton } from '../../components/buttons.tsx';
import { Loaded } from '../../components/note.tsx';
import { Screen } from '../../components/page.tsx';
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
  const { answers, problems, busy } = useSetup();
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
              disabled={!done || busy || current === 'ready'}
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

function DiscardButton(): ReactNode {
  const busy = useSetup((setup) => setup.busy);
  const discard = useAction(async () => {
    const body = 'Your answers are forgotten. Nothing has been registered.';
    if (!(await confirm({ title: 'Discard this setup?', body, action: 'Discard', danger: true })))
      return;
    await closeSetup();
    navigate({ screen: 'welcome' });
  });
  return (
    <SmallButton disabled={busy} onClick={() => discard.run()}>
      Discard
    </SmallButton>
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
      actions={page !== 'ready' && <DiscardButton />}
    >
      <Steps current={page} />
      {View ? <View /> : <ReadyPage running={running} />}
    </Screen>
  );
}

export function SetupWizard({ path }: { path: 'new' | 'token' | undefined }): ReactNode {
  const opened = useLoad(path ?? 'resume', () => openSetup(path));
  return <Loaded query={opened}>{() => <Pages />}</Loaded>;
}
