import type { ReactNode } from 'react';
import { AddressCard } from '../../components/address-card.tsx';
import { call } from '../../lib/ipc.ts';
import { useQuery } from '../../lib/use-query.ts';

export function FleetCard(): ReactNode {
  const { data } = useQuery('fleet.status', {}, { refreshOn: ['app'] });
  if (!data) return null;
  return (
    <AddressCard
      title="Several machines"
      description="Machines that are given the same PostgreSQL database share the daily cap and the cap on proposals for one want."
      label="Database address"
      example="postgres://user:password@host/name"
      standing={data.database && `Shared through ${data.database}`}
      problem={data.problem}
      save={(address) => (address ? call('fleet.join', { address }) : call('fleet.leave', {}))}
    />
  );
}
