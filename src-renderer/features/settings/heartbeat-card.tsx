import type { ReactNode } from 'react';
import { AddressCard } from '../../components/address-card.tsx';
import { call } from '../../lib/ipc.ts';
import { useQuery } from '../../lib/use-query.ts';

export function HeartbeatCard({ agentId }: { agentId: string }): ReactNode {
  const { data: host } = useQuery(
    'heartbeat.get',
    { agentId },
    { refreshOn: [`agent:${agentId}`] },
  );
  if (host === undefined) return null;
  return (
    <AddressCard
      title="Heartbeat"
      description="It calls your monitor while it is in touch with the bench, so that silence raises the alarm."
      label="Monitor’s address"
      example="https://hc-ping.com/your-check"
      standing={host && `About once a minute, to ${host}`}
      save={(address) => call('heartbeat.set', { agentId, address })}
    />
  );
}
