import type { ReactNode } from 'react';
import { formatDate } from '../../../src-shared/format.ts';
import { Card, Row } from '../../components/card.tsx';
import { QuietButton } from '../../components/inputs.tsx';
import { call } from '../../lib/ipc.ts';
import { attempt } from '../../lib/use-action.ts';
import { useQuery } from '../../lib/use-query.ts';

export function SessionsCard(): ReactNode {
  const { data: sessions } = useQuery('dashboard.sessions', {}, { refreshOn: ['app', 'agents'] });
  if (!sessions?.length) return null;
  return (
    <Card title="Signed-in browsers" flush>
      {sessions.map(({ id, device, signedInAt, expiresAt, isThisOne }) => (
        <Row
          key={id}
          title={isThisOne ? `${device} (this one)` : device}
          description={`Signed in ${formatDate(signedInAt)}, until ${formatDate(expiresAt)}.`}
        >
          <QuietButton onClick={() => attempt(call('dashboard.revoke', { id }))}>
            Sign out
          </QuietButton>
        </Row>
      ))}
    </Card>
  );
}
