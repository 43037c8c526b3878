// A key goes only to the origin that it was given for, because each origin's key has its own name.
import type { ModelSettings } from '../../src-shared/config.ts';
import { sha256 } from '../runtime/event-hash.ts';

const VENDOR_ORIGINS: Partial<Record<string, string>> = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com',
};

export const usualName = (rail: string | undefined): string => `${rail}_api_key`;

/** The origin of a compatible server. Undefined when the rail talks to its own vendor. */
export function serverOf(rail: string | undefined, address?: string): string | undefined {
  const vendor = VENDOR_ORIGINS[rail ?? ''];
  const typed = address?.trim();
  const origin = typed && (URL.parse(typed)?.origin ?? typed);
  return vendor && origin && origin !== vendor ? origin : undefined;
}

/**
 * The name of a compatible server's key. Settings that hold it never fall back to the vendor's key,
 * even while nothing is stored under it.
 */
export function serverKeyName(rail: string | undefined, address?: string): string | undefined {
  const server = serverOf(rail, address);
  return server && `${usualName(rail)}.${sha256(server).slice(0, 8)}`;
}

/**
 * Settings in which a compatible server's key lies under the vendor's usual name. It must move to
 * the server's own name before the rail or its address changes, or the vendor would be sent it.
 */
export function misnamedKey(model: ModelSettings): { usual: string; ofServer: string } | undefined {
  const usual = usualName(model.adapter);
  const ofServer = serverKeyName(model.adapter, model.base_url);
  return ofServer && (model.api_key_secret ?? usual) === usual ? { usual, ofServer } : undefined;
}
