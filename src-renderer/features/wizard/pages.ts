import type { SetupAnswers, SetupField } from '../../../src-shared/onboarding.ts';

export type PageName =
  'token' | 'rail' | 'brand' | 'identity' | 'where' | 'register' | 'confirm' | 'ready';

export const PAGE_LABELS: Record<PageName, string> = {
  token: 'Token',
  rail: 'Model',
  brand: 'Brand',
  identity: 'Identity',
  where: 'Where',
  register: 'Register',
  confirm: 'Confirm',
  ready: 'Ready',
};

const FIELDS: Partial<Record<PageName, SetupField[]>> = {
  token: ['token', 'bench'],
  rail: ['rail', 'model', 'command', 'modelUrl', 'region', 'profile', 'apiKey'],
  brand: ['brand'],
  identity: ['name', 'company', 'skills', 'instructions', 'mode'],
  where: ['bench', 'companyUrl', 'mailbox'],
  register: ['legalName', 'jurisdiction', 'contactEmail', 'connectCode'],
};

export function pagesOf({ registered, bench }: SetupAnswers): PageName[] {
  if (registered) return ['token', 'rail', 'brand', 'identity', 'ready'];
  const registration: PageName[] = bench === 'standalone' ? [] : ['register', 'confirm'];
  return ['rail', 'brand', 'identity', 'where', ...registration, 'ready'];
}

/** The page that asks for a field. A problem with no field of ours belongs to none. */
export function pageAsking(field: SetupField | null, answers: SetupAnswers): PageName | undefined {
  return pagesOf(answers).find((page) => field && FIELDS[page]?.includes(field));
}
