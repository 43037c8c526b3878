// LibreOffice and poppler, as the other programs that make and open a person's files.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import which from 'which';
import { scratchFolder } from './scratch.ts';
import { requireSystemPart } from './system-part.ts';

const run = promisify(execFile);

export function requireOffice(test: Parameters<typeof requireSystemPart>[0]) {
  const present = ['soffice', 'pdftotext'].every((name) => which.sync(name, { nothrow: true }));
  requireSystemPart(test, present, 'LibreOffice or poppler is not installed.');
}

/** Has LibreOffice save each file of a folder in another format, beside it. */
export function libreOffice(folder: string) {
  const profile = pathToFileURL(scratchFolder()).href;
  return async (format: string, ...files: string[]) => {
    const args = [`-env:UserInstallation=${profile}`, '--headless', '--convert-to', format];
    await run('soffice', [...args, ...files], { cwd: folder });
  };
}

export async function popplerText(folder: string, file: string) {
  return (await run('pdftotext', ['-layout', join(folder, file), '-'])).stdout;
}
