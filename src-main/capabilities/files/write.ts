import { z } from 'zod';
import { InputError } from '../../../src-shared/failure.ts';
import { defineCapability } from '../../runtime/capability.ts';
import { saveFile } from './save.ts';

function decodeBase64(content: string): Buffer {
  const compact = content.replace(/\s/g, '');
  const bytes = Buffer.from(compact, 'base64');
  // Node skips what it cannot read, which would quietly write a damaged file.
  if (bytes.toString('base64') !== compact.padEnd(Math.ceil(compact.length / 4) * 4, '='))
    throw new InputError('bad-base64', 'content is not valid base64.');
  return bytes;
}

export const writeTool = defineCapability({
  name: 'files.write',
  description:
    'Write a file in your folder, replacing any of that name. Use base64 for binary content.',
  reach: 'own-files',
  input: z.strictObject({
    path: z.string().min(1),
    content: z.string(),
    encoding: z.enum(['utf-8', 'base64']).default('utf-8'),
  }),
  async execute({ path: wanted, content, encoding }, context) {
    const bytes = encoding === 'base64' ? decodeBase64(content) : Buffer.from(content);
    const { path, size, sha256, ...kind } = await saveFile(context, wanted, bytes);
    return { output: { path, size, sha256, encoding, ...kind } };
  },
});
