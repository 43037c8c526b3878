import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { DashboardOptions } from '../../src-shared/dashboard.ts';
import { InputError, messageOf } from '../../src-shared/failure.ts';
import { replaceFile } from '../system/atomic-write.ts';
import { networkAddresses } from './address.ts';

/** The longest that Apple's systems accept. */
const LIFE_MS = 825 * 24 * 3_600_000;

export interface Certificate {
  cert: string;
  key: string;
}

/** One file holds both. It is kept until it expires, so that a browser is warned only once. */
async function selfSigned(home: string): Promise<Certificate> {
  const path = join(home, 'dashboard-certificate.pem');
  const kept = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  if (kept && new X509Certificate(kept).validToDate > new Date()) return { cert: kept, key: kept };
  const { generate } = await import('selfsigned');
  const altNames = [
    ...['localhost', hostname()].map((value) => ({ type: 2 as const, value })),
    ...['127.0.0.1', ...networkAddresses()].map((ip) => ({ type: 7 as const, ip })),
  ];
  const made = await generate([{ name: 'commonName', value: 'Toll Harness' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate: new Date(Date.now() + LIFE_MS),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  const both = `${made.cert}\n${made.private}\n`;
  replaceFile(path, both);
  return { cert: both, key: both };
}

export async function loadCertificate(
  tls: NonNullable<DashboardOptions['tls']>,
  home: string,
): Promise<Certificate> {
  if (tls === 'self-signed') return selfSigned(home);
  try {
    const pair = {
      cert: readFileSync(tls.certFile, 'utf8'),
      key: readFileSync(tls.keyFile, 'utf8'),
    };
    createSecureContext(pair);
    return pair;
  } catch (error) {
    const message = `The certificate cannot be used: ${messageOf(error)}. Give a PEM certificate and its own key, with no passphrase.`;
    throw new InputError('bad_certificate', message);
  }
}

export function fingerprintOf({ cert }: Certificate): string {
  return new X509Certificate(cert).fingerprint256;
}
