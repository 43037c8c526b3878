import type { ReactNode } from 'react';

export function RehearsalPanel(): ReactNode {
  return null;
}
