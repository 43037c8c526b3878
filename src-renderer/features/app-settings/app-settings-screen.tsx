import type { ReactNode } from 'react';

export function AppSettingsScreen(): ReactNode {
  return null;
}
