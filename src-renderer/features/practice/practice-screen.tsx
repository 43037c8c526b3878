import type { ReactNode } from 'react';

export function PracticeScreen(_props: { wantId?: string; view?: 'wants' | 'rehearsal' }): ReactNode {
  return null;
}
