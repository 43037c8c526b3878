import { sha256 } from '../../runtime/event-hash.ts';

const LONGEST_ON_THE_WIRE = 64;
const LONGEST_SERVER = 24;
const HASH_LENGTH = 6;

// Rails send each dot as `__` and read `__` back as a dot, so `_` may touch neither a dot nor `_`.
const SURVIVES = /^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$/;

/** A name that had to change gets a hash of the original, so that no two become one. */
function part(name: string, longest: number): string {
  if (SURVIVES.test(name) && name.length <= longest) return name;
  const plain = name.replace(/[^A-Za-z0-9-]+/g, '_').replace(/^_/, '');
  return `${plain.slice(0, longest - HASH_LENGTH - 1)}-${sha256(name).slice(0, HASH_LENGTH)}`;
}

/** `mcp.<server>.<tool>`, in a form that every vendor takes and gives back unchanged. */
export function mcpToolName(server: string, tool: string): string {
  const prefix = `mcp.${part(server, LONGEST_SERVER)}.`;
  return prefix + part(tool, LONGEST_ON_THE_WIRE - prefix.replaceAll('.', '__').length);
}

/** The code of a call that the server turned away, unperformed, because it had ended the session. */
export const SESSION_ENDED = 'mcp-session-ended';
