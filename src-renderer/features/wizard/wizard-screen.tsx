import { type ReactNode, useEffect } from 'react';
import type { WizardPath } from '../../../src-shared/ipc/route.ts';
import { ImportWizard } from './import-wizard.tsx';
import { RestoreWizard } from './restore-wizard.tsx';
import { SetupWizard } from './setup-wizard.tsx';

const LAST_PATH_KEY = 'last-wizard-path';

/** With no path, it goes on where the owner left off. */
export default function WizardScreen({ path }: { path?: WizardPath }): ReactNode {
  useEffect(() => {
    if (path) localStorage.setItem(LAST_PATH_KEY, path);
  }, [path]);
  const taken = path ?? localStorage.getItem(LAST_PATH_KEY);
  if (taken === 'import') return <ImportWizard />;
  if (taken === 'restore') return <RestoreWizard />;
  return <SetupWizard path={path} />;
}
