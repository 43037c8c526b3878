// The setup in progress. The main process keeps its answers and its page; a pasted key or token is
// held only here, until it is submitted.
import { create } from 'zustand';
import { suggestBrand } from '../../../src-shared/brands.ts';
import { codeOf, messageOf } from '../../../src-shared/failure.ts';
import type { WizardPath } from '../../../src-shared/ipc/route.ts';
import {
  type FieldProblem,
  KEY_LOST,
  type SetupAnswers,
  type SetupField,
  type SetupSecrets,
  type SetupState,
} from '../../../src-shared/onboarding.ts';
import { RAIL_CARDS, type RailCard } from '../../../src-shared/rails.ts';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { pageAsking, type PageName, pagesOf } from './pages.ts';

interface Setup {
  page: PageName;
  answers: SetupAnswers;
  secrets: SetupSecrets;
  problems: FieldProblem[];
  /** Where the last submission stopped. */
  state?: SetupState;
  /** Why the last step could not be taken, such as a bench that is down. */
  failure?: string;
  busy: boolean;
  /** True once the bench may know the agent, so that only its model can still change. */
  committed: boolean;
}

const FRESH = {
  secrets: {},
  problems: [],
  state: undefined,
  failure: undefined,
  busy: false,
  committed: false,
};

export const useSetup = create<Setup>(() => ({ ...FRESH, page: 'rail', answers: {} }));

function save(): Promise<void> {
  const { page, answers, secrets } = useSetup.getState();
  const holdsKey = Boolean(secrets.apiKey?.trim());
  return call('wizard.save', { draft: { page, answers, holdsKey } });
}

/**
 * Goes on from the saved step. Taking the other path keeps the answers and starts at its top. Either
 * path begins anew if the last setup is past its questions, and leaves that agent in the list.
 */
export async function openSetup(asked: WizardPath | undefined): Promise<true> {
  if (useSetup.getState().busy) return true;
  const path = asked === 'new' || asked === 'token' ? asked : undefined;
  if (path && (await call('wizard.place', {})).committed) await closeSetup();
  const { draft, committed } = await call('wizard.place', {});
  const wasRegistered = draft?.answers.registered ?? false;
  const registered = path ? path === 'token' : wasRegistered;
  const resumes = draft !== null && registered === wasRegistered;
  const usualBench = registered ? 'live' : 'practice';
  const answers: SetupAnswers = { mode: 'Autonomous', ...draft?.answers, registered };
  answers.bench = (resumes ? answers.bench : undefined) ?? usualBench;
  const pages = pagesOf(answers);
  const savedPage = resumes ? pages.find((page) => page === draft.page) : undefined;
  const last = useSetup.getState();
  const secrets = draft && last.answers.rail === answers.rail ? last.secrets : {};
  const isKeyLost = resumes && draft.holdsKey && !secrets.apiKey;
  const reached = committed ? 'ready' : (savedPage ?? pages[0]);
  const page = isKeyLost ? 'rail' : reached;
  const problems = isKeyLost ? [KEY_LOST] : [];
  useSetup.setState({ ...FRESH, page, answers, secrets, problems, committed });
  if (page === 'confirm' || page === 'ready') void submit();
  return true;
}

function withoutProblemsOf(change: object): FieldProblem[] {
  return useSetup.getState().problems.filter(({ field }) => !field || !(field in change));
}

export function answer(change: SetupAnswers): void {
  const problems = 'rail' in change ? [] : withoutProblemsOf(change);
  useSetup.setState(({ answers }) => ({ answers: { ...answers, ...change }, problems }));
  attempt(save());
}

export function paste(change: SetupSecrets): void {
  useSetup.setState(({ secrets }) => ({
    secrets: { ...secrets, ...change },
    problems: withoutProblemsOf(change),
  }));
  attempt(save());
}

export function goTo(page: PageName): void {
  useSetup.setState({ page, failure: undefined });
  attempt(save());
}

export function brandSuggestedBy({ rail, model }: SetupAnswers): string | undefined {
  const card: RailCard | undefined = rail && rail !== 'demo' ? RAIL_CARDS[rail] : undefined;
  return suggestBrand(model || card?.defaultModel)?.brand;
}

export function useProblemOf(): (field: SetupField) => string | undefined {
  const problems = useSetup((setup) => setup.problems);
  return (field) => {
    const messages = problems
      .filter((problem) => problem.field === field)
      .map(({ message }) => message);
    // The bench names a field by its place in the request, which means nothing beside the input.
    return (
      messages.map((message) => message.replace(/^[a-z][\w.]* must /, 'This must ')).join(' ') ||
      undefined
    );
  };
}

async function whileBusy(work: () => Promise<void>): Promise<void> {
  if (useSetup.getState().busy) return;
  useSetup.setState({ busy: true, failure: undefined });
  try {
    await work();
  } catch (error) {
    // A registration that was cut off may have arrived, and from then on can only be resumed.
    const place = await call('wizard.place', {}).catch(() => undefined);
    useSetup.setState({
      failure: codeOf(error) === 'cancelled' ? undefined : messageOf(error),
      ...(place?.committed && { page: 'ready', committed: true }),
      ...(codeOf(error) === 'cancelled' && { state: undefined }),
    });
  } finally {
    useSetup.setState({ busy: false });
  }
}

/** Opens the first page that has something to correct, or else the last one with questions. */
function showProblems(problems: FieldProblem[]): void {
  const { answers } = useSetup.getState();
  const asking = pagesOf(answers).filter((page) => page !== 'confirm' && page !== 'ready');
  const faulty = asking.find((page) =>
    problems.some(({ field }) => pageAsking(field, answers) === page),
  );
  useSetup.setState({ problems });
  goTo(faulty ?? asking.at(-1) ?? 'rail');
}

function arriveAt(state: SetupState): void {
  useSetup.setState({ state, problems: [] });
  if (state.step === 'answers') return showProblems(state.problems);
  // The core has stored them by now.
  useSetup.setState({ secrets: {}, committed: state.step !== 'confirm' });
  goTo(state.step === 'confirm' ? 'confirm' : 'ready');
}

async function send(): Promise<void> {
  await save();
  arriveAt(await call('wizard.submit', { secrets: useSetup.getState().secrets }));
}

export function submit(): Promise<void> {
  return whileBusy(send);
}

export function register(digest: string): Promise<void> {
  return whileBusy(async () => arriveAt(await call('wizard.confirm', { digest })));
}

export function giveToken(token: string): Promise<void> {
  return whileBusy(async () => arriveAt(await call('wizard.giveToken', { token })));
}

/** Fills in what the bench knows of the token's agent. */
async function tokenProblems(): Promise<FieldProblem[]> {
  const { secrets, answers } = useSetup.getState();
  if (!secrets.token?.trim()) return [{ field: 'token', message: 'Paste the agent’s token.' }];
  await save();
  try {
    const { name, company, brand } = await call('wizard.lookUpToken', { token: secrets.token });
    answer({
      name: name ?? answers.name,
      company: company ?? answers.company,
      brand: brand ?? answers.brand,
    });
    return [];
  } catch (error) {
    if (codeOf(error) !== 'token_rejected' && codeOf(error) !== 'agent_exists') throw error;
    return [{ field: 'token', message: messageOf(error) }];
  }
}

/** Checks this page's answers, then opens the next one, or submits them all after the last. */
export function goOn(): Promise<void> {
  return whileBusy(async () => {
    const { page, answers, secrets, committed, problems: known } = useSetup.getState();
    const hasKey = Boolean(secrets.apiKey?.trim());
    const isHere = ({ field }: FieldProblem): boolean => pageAsking(field, answers) === page;
    const problems = [
      ...(await call('wizard.check', { answers, hasKey })).filter(isHere),
      ...(page === 'token' ? await tokenProblems() : []),
    ];
    useSetup.setState({ problems: [...known.filter((problem) => !isHere(problem)), ...problems] });
    if (problems.length > 0) return;
    const pages = pagesOf(answers);
    const next = pages[pages.indexOf(page) + 1] ?? 'ready';
    if (committed || next === 'confirm' || next === 'ready') await send();
    else goTo(next);
  });
}

export async function closeSetup({ discard = false } = {}): Promise<void> {
  await call('wizard.close', { discard });
  useSetup.setState({ secrets: {} });
}
