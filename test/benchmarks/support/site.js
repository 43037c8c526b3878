import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves `{ '/path': [contentType, body] }` on loopback, without keeping the benchmark alive. */
export async function serveSite(routes) {
  const server = createServer(({ url }, response) => {
    const [type, body] = routes[url];
    response.writeHead(200, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
