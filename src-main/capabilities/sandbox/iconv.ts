import { parseArgs } from 'node:util';
import { type Command, defineCommand, latin1FromBytes } from 'just-bash';
import { decodeText } from '../../../src-shared/decode-text.ts';

/** sed, awk and the others read only UTF-8, so a file in another encoding goes through this. */
export const iconvCommand: Command = defineCommand('iconv', async (args, { fs, cwd, stdin }) => {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      'from-code': { type: 'string', short: 'f', default: 'utf-8' },
      'to-code': { type: 'string', short: 't', default: 'utf-8' },
      c: { type: 'boolean' },
    },
  });
  if (!/^utf-?8(\/\/|$)/i.test(values['to-code']))
    return { stdout: '', stderr: 'iconv: converts only to UTF-8; use python3\n', exitCode: 1 };
  const files = positionals.map((path) => fs.readFileBuffer(fs.resolvePath(cwd, path)));
  const inputs =
    files.length > 0 ? await Promise.all(files) : [Buffer.from(latin1FromBytes(stdin), 'latin1')];
  const { encoding } = new TextDecoder(values['from-code']);
  const stdout = await decodeText(Buffer.concat(inputs), encoding);
  if (stdout === undefined) throw new Error('the input is not text');
  return { stdout, stderr: '', exitCode: 0 };
});
