import { once } from 'node:events';
import type { Server } from 'node:http';
import type { Socket } from 'node:net';

const GRACE_MS = 1000;

/**
 * Returns the way to close the server. It waits for each caller to hang up too, so that none of
 * them sends its next request down a dead connection when a bench comes back on the same port.
 */
export function gracefulClose(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  return async () => {
    server.on('connection', (socket) => socket.destroy());
    const impatience = setTimeout(() => sockets.forEach((socket) => socket.destroy()), GRACE_MS);
    await Promise.all(
      [...sockets].map((socket) => new Promise((resolve) => socket.once('close', resolve).end())),
    );
    clearTimeout(impatience);
    await once(server.close(), 'close');
  };
}
