import { Readable } from 'node:stream';

/** A signed request, as the AWS SDK hands it over. */
interface AwsRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: string | Uint8Array<ArrayBuffer>;
}

export interface RequestHandler extends Record<string, unknown> {
  handle(
    request: AwsRequest,
    options?: { abortSignal?: AbortSignal },
  ): Promise<{ response: { statusCode: number; headers: Record<string, string>; body: Readable } }>;
}

function urlOf({ protocol, hostname, port, path, query = {} }: AwsRequest): URL {
  const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
  url.search = Object.entries(query)
    .flatMap(([name, values]) =>
      [values].flat().map((value) => [name, value ?? ''].map(encodeURIComponent).join('=')),
    )
    .join('&');
  return url;
}

/** Sends the SDK's requests with our `fetch`, since its own HTTP/2 client knows no proxy. */
export function requestHandlerOver(fetch: typeof globalThis.fetch): RequestHandler {
  return {
    async handle(request, { abortSignal: signal } = {}) {
      const { method, headers, body } = request;
      const reply = await fetch(urlOf(request), {
        method,
        headers,
        body,
        signal,
        redirect: 'manual',
      });
      const bytes = Buffer.from(await reply.arrayBuffer());
      return {
        response: {
          statusCode: reply.status,
          headers: Object.fromEntries(reply.headers),
          body: Readable.from(bytes),
        },
      };
    },
  };
}
