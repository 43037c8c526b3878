import { create } from 'zustand';
import type { FileRequest } from '../../src-shared/dashboard.ts';

export const useBrowser = create<{ isCutOff: boolean; pick?: FileRequest }>(() => ({
  isCutOff: false,
}));
