import { z } from 'zod';
import { type Capability, defineCapability } from '../../runtime/capability.ts';
import { untilAborted } from '../../system/abort.ts';
import type { DocumentLibrary } from './library.ts';

const MOST_NAMES = 50;

/** `documents.search`. */
export function documentTools(library: DocumentLibrary): Capability[] {
  return [
    defineCapability({
      name: 'documents.search',
      description: "Find passages in the owner's documents by their words, best first.",
      reach: 'read-only',
      input: z.strictObject({
        query: z.string().trim().min(1).max(500),
        limit: z.int().min(1).max(20).default(5),
      }),
      async execute({ query, limit }, { signal }) {
        const found = await untilAborted(library.search(query, limit), signal);
        const passages = found.map(({ page, ...rest }) => (page ? { ...rest, page } : rest));
        if (passages.length > 0) return { output: { passages } };
        const searchable = (await library.list()).filter(({ problem }) => !problem);
        const documents = searchable.slice(0, MOST_NAMES).map(({ name }) => name);
        return { output: { passages, documents } };
      },
    }),
  ];
}
