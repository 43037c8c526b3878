// An MCP server with bad manners: it prints a banner, starts a helper, and can hang or die.
import { spawn } from 'node:child_process';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

console.log('Welcome!');
const helper = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120_000)'], {
  stdio: 'inherit',
});

const server = new McpServer({ name: 'faulty', version: '1' });
server.registerTool('pids', {}, () => ({
  content: [{ type: 'text', text: JSON.stringify([process.pid, helper.pid]) }],
}));
server.registerTool('hang', {}, () => new Promise(() => {}));
server.registerTool('die', {}, () => {
  console.error('Error: out of kites');
  process.exit(1);
});
await server.connect(new StdioServerTransport());
