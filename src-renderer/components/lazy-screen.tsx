import type { ComponentType, ReactNode } from 'react';
import { Loaded } from './note.tsx';
import { useLoad } from '../lib/use-query.ts';

/**
 * A component whose code loads on first use. Unlike `React.lazy` it shows as soon as the code is
 * there: Suspense holds its fallback for 300 ms, which is longer than reading a file takes.
 */
export function lazyScreen<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let Ready: ComponentType<Props> | undefined;
  return function LazyScreen(props: Props): ReactNode {
    const query = useLoad('code', async () => {
      const code = await load().catch((cause: unknown) => {
        throw new Error('This screen could not be loaded.', { cause });
      });
      Ready = code.default;
    });
    return Ready ? <Ready {...props} /> : <Loaded query={query}>{() => null}</Loaded>;
  };
}
