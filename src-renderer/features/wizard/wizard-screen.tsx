import type { ReactNode } from 'react';
import type { WizardPath } from '../../../src-shared/ipc/route.ts';

export function WizardScreen(_props: { path?: WizardPath }): ReactNode {
  return null;
}
