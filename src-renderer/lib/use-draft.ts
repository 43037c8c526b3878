// What the owner has typed and not yet saved or sent. It outlives the screen that it was typed on.
import { create } from 'zustand';
import { persist } from 'zustand/middleware';

type Drafts = Record<string, unknown>;

/** Kept when the window closes, too. */
const useStored = create<Drafts>()(persist(() => ({}), { name: 'drafts' }));
/** For secrets, which must never be written to disk. */
const useInMemory = create<Drafts>(() => ({}));

export type Draft<Value> = [value: Value, set: (value: Value) => void, discard: () => void];

/** Like `useState`, with `saved` shown until something else is typed. The key names one input of one thing. */
export function useDraft<Value>(
  key: string,
  saved: Value,
  { inMemory = false } = {},
): Draft<Value> {
  const useStore = inMemory ? useInMemory : useStored;
  const typed = useStore((drafts) => drafts[key]) as Value | undefined;
  function discard(): void {
    useStore.setState(({ [key]: _discarded, ...others }) => others, true);
  }
  function set(value: Value): void {
    if (JSON.stringify(value) === JSON.stringify(saved)) discard();
    else useStore.setState({ [key]: value });
  }
  return [typed ?? saved, set, discard];
}

export function useHasDraft(keyPrefix: string): boolean {
  const has = (drafts: Drafts): boolean =>
    Object.keys(drafts).some((key) => key.startsWith(keyPrefix));
  const [stored, inMemory] = [useStored(has), useInMemory(has)];
  return stored || inMemory;
}
