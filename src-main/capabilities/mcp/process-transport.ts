import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { execa } from 'execa';
import type { Writable } from 'node:stream';
import { endOnExit, endProcessTree, type Program } from '../../system/child-process.ts';

const GRACE_MS = 2000;
const KEPT_STDERR_CHARACTERS = 8000;

/**
 * MCP over a child's stdio. The SDK's own transport ends only the process that it started, which
 * under `npx` or `uvx` is not the server.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote to stderr, which usually says why it stopped. */
  stderr = '';

  private readonly command: { program: Program; args: readonly string[]; cwd: string };
  private readonly incoming = new ReadBuffer();
  private child: { pid: number; stdin: Writable } | undefined;
  private closing: Promise<void> | undefined;

  constructor(program: Program, args: readonly string[], cwd: string) {
    this.command = { program, args, cwd };
  }

  async start(): Promise<void> {
    const { program, args, cwd } = this.command;
    const child = execa(program.file, args, {
      cwd,
      env: program.env,
      extendEnv: false,
      killDescendants: true,
      buffer: false,
      reject: false,
    });
    const { pid, stdin } = child;
    if (pid === undefined) throw new Error((await child).originalMessage);
    this.child = { pid, stdin };
    const release = endOnExit(pid);
    stdin.on('error', (error) => this.onerror?.(error));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR_CHARACTERS);
    });
    // What it leaves behind would hold the pipes open for good.
    child.nodeChildProcess.once('exit', () => void this.close().then(release));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.child || this.closing) throw new Error('The server is not running.');
    this.child.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  private async end(): Promise<void> {
    if (this.child) {
      this.child.stdin.end();
      await endProcessTree(this.child.pid, GRACE_MS);
      // One more turn lets the last of its output arrive.
      await new Promise(setImmediate);
    }
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    try {
      this.incoming.append(chunk);
    } catch {
      this.stderr = 'It sent a message that is too large.';
      void this.close();
      return;
    }
    for (;;) {
      try {
        const message = this.incoming.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Many servers print a banner among their messages.
        this.onerror?.(error as Error);
      }
    }
  }
}
