import { posix } from 'node:path';

/** The file that a page at `from` means by an address. Undefined for one that is no relative path. */
export function pathMeantBy(address: string, from: string): string | undefined {
  if (/^([a-z][\w+.-]*:|#|\/\/|$)/i.test(address)) return undefined;
  const path = address.replace(/[?#].*/, '');
  const named = path.replace(/(%[0-9a-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll('%', ''), 'hex').toString(),
  );
  return posix.join(named.startsWith('/') ? '.' : posix.dirname(from), named);
}
