import { codeOf, messageOf } from './failure.ts';

const UNTRUSTED = 'its certificate is not trusted';

const CAUSES: [code: RegExp, words: string][] = [
  [/^ECONNREFUSED$/, 'nothing is listening at its address'],
  [/^(ENOTFOUND|EAI_\w+)$/, 'its name could not be looked up'],
  [/^E(NET|HOST)(UNREACH|DOWN)$|^EADDRNOTAVAIL$/, 'this computer has no route to it'],
  [/^ETIMEDOUT$|^UND_ERR_\w+_TIMEOUT$/, 'it took too long'],
  [/^(ECONNRESET|ECONNABORTED|EPIPE)$|^UND_ERR_(SOCKET|CLOSED|RES_)/, 'the connection was cut off'],
  [/CERT|^UNABLE_TO_VERIFY_/, UNTRUSTED],
  [/^ERR_(SSL|TLS)_|^EPROTO$/, 'no secure connection could be made'],
  [/^HPE_|^Z_/, 'its reply could not be read'],
];

/** Why a request got no reply, as a clause in an owner's words and never as a code. */
export function networkCause(error: unknown): string {
  let root = error;
  for (let link = error; link instanceof Error; link = link.cause) {
    if (link.name === 'TimeoutError') return 'it took too long';
    const code = codeOf(link) ?? '';
    if (code.startsWith('PROXY_')) return link.message;
    const known = CAUSES.find(([pattern]) => pattern.test(code));
    if (known) return known[1];
    root = link;
  }
  return (codeOf(root) ? '' : messageOf(root)) || 'the connection failed';
}

export function isCertificateFault(error: unknown): boolean {
  return networkCause(error) === UNTRUSTED;
}
