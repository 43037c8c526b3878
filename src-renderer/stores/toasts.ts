import { create } from 'zustand';
import type { Problem } from '../../src-shared/failure.ts';

export interface Toast {
  id: number;
  tone: 'done' | 'problem';
  message: string;
}

const SHOWN_MS = { done: 4000, problem: 12_000 };
const MOST_SHOWN = 3;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

let lastId = 0;

function show(tone: Toast['tone'], message: string, shownMs = SHOWN_MS[tone]): void {
  const id = ++lastId;
  useToasts.setState(({ toasts }) => {
    const others = toasts.filter((other) => other.message !== message);
    return { toasts: [...others, { id, tone, message }].slice(-MOST_SHOWN) };
  });
  setTimeout(() => dismissToast(id), shownMs);
}

export function toast(message: string): void {
  show('done', message);
}

/** Stays long enough to be copied. */
export function toastNote(message: string): void {
  show('done', message, SHOWN_MS.problem);
}

export function toastProblem(problem: Problem): void {
  show('problem', problem.message);
}

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other.id !== id) }));
}
