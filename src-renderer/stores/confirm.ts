import type { ReactNode } from 'react';
import { create } from 'zustand';

export interface Question {
  title: string;
  /** One or two sentences on what will happen. */
  body: string;
  detail?: ReactNode;
  /** The verb on the button. */
  action: string;
  danger?: boolean;
}

export const useConfirm = create<{ open?: Question & { answer(yes: boolean): void } }>(() => ({}));

/** Resolves to true if the owner goes ahead. */
export function confirm(question: Question): Promise<boolean> {
  useConfirm.getState().open?.answer(false);
  return new Promise((resolve) => {
    const answer = (yes: boolean): void => {
      useConfirm.setState({ open: undefined });
      resolve(yes);
    };
    useConfirm.setState({ open: { ...question, answer } });
  });
}
