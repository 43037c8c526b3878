import { readFileSync } from 'node:fs';

/** The code blocks of the SDK's page, by the file name in their first line. */
export function sdkExamples() {
  const page = readFileSync(new URL('../../docs/sdk.md', import.meta.url), 'utf8');
  return new Map(
    [...page.matchAll(/```ts\n\/\/ (\S+\.ts)\n(.*?)```/gs)].map(([, name, code]) => [name!, code!]),
  );
}
