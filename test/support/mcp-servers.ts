import { fileURLToPath } from 'node:url';

const program = (name: string) =>
  fileURLToPath(import.meta.resolve(`@modelcontextprotocol/${name}/dist/index.js`));

export const everythingServer = { command: process.execPath, args: [program('server-everything')] };

export function filesystemServer(folder: string) {
  return { command: process.execPath, args: [program('server-filesystem'), folder] };
}

export const faultyServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL('faulty-mcp-server.ts', import.meta.url))],
};
