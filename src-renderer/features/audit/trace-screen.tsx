import type { ReactNode } from 'react';

export function TraceScreen(): ReactNode {
  return null;
}
