import { once } from 'node:events';
import { createServer } from 'node:http';

const PAGE_CHARACTERS = 6000;

function page(number) {
  let text = '';
  for (let hall = 1; text.length < PAGE_CHARACTERS; hall++)
    text += `Hall ${number}-${hall} seats ${20 + ((number * hall * 7) % 180)} and is free on most Saturdays. `;
  return text.slice(0, PAGE_CHARACTERS);
}

/** A site on loopback with a different page of text at each of `/1`, `/2` and so on. */
export async function startLibrary() {
  const server = createServer(({ url }, response) =>
    response.writeHead(200, { 'content-type': 'text/plain' }).end(page(Number(url.slice(1)))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, close: () => server.close().closeAllConnections() };
}
