import { logged } from '../log.ts';

let trusting: Promise<string[]> | undefined;

const contentOf = (pem: string): string => pem.replace(/-----[^-]+-----|\s/g, '');

async function addSystemRoots(): Promise<string[]> {
  const { default: tls } = await import('node:tls');
  // It came with Node 22.19 and 24.5.
  if (!tls.setDefaultCACertificates) return [];
  const [present, system] = [tls.getCACertificates('default'), tls.getCACertificates('system')];
  const all = new Map([...present, ...system].map((pem) => [contentOf(pem), pem]));
  if (all.size > new Set(present.map(contentOf)).size)
    tls.setDefaultCACertificates([...all.values()]);
  for (const pem of tls.rootCertificates) all.delete(contentOf(pem));
  return [...all.keys()];
}

/**
 * Makes this process trust the system's roots beside Node's own, and returns those that Node does
 * not ship, in base64. Reading them takes a while, so it waits for the first secure connection.
 */
export function trustSystemCertificates(): Promise<string[]> {
  return (trusting ??= addSystemRoots().catch((error: unknown) => {
    logged("Reading the system's certificates")(error);
    return [];
  }));
}
