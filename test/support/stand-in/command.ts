// An `external` command: sends its prompt to the stand-in at the given address, and prints the reply.
import { text } from 'node:stream/consumers';

const body = JSON.stringify({ prompt: await text(process.stdin), env: process.env });
const response = await fetch(`${process.argv[2]}/prompt`, { method: 'POST', body });
process[response.ok ? 'stdout' : 'stderr'].write(await response.text());
process.exitCode = response.ok ? 0 : 1;
