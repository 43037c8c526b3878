import { SIGN_IN_PATH } from '../../../src-shared/dashboard.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { dashboardUrl } from '../../core/dashboard-url.ts';
import type { Harness } from '../../host/harness.ts';

export { dashboardUrl, setDashboardUrl } from '../../core/dashboard-url.ts';
export { machineSecrets } from '../../core/machine-secrets.ts';

/** The secret is the fragment, which reaches no proxy's log and is not spent by a chat's preview. */
export function newSignInLink(harness: Harness, url = dashboardUrl(harness.machine)): string {
  if (url) return `${url}${SIGN_IN_PATH}#${harness.signIns.newLinkSecret()}`;
  throw new InputError(
    'not_served',
    'No dashboard is served yet. Start `toll-harness serve` first.',
  );
}

/** With no id, signs every browser out. */
export function revokeSession({ signIns }: Harness, id?: string): void {
  if (signIns.revoke(id) > 0 || id === undefined) return;
  throw new InputError(
    'unknown_session',
    `No session has the id ${id}. It may have ended already.`,
  );
}
