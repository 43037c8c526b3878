// The program that parses and makes files. Each job loads only the libraries that it needs.
import { serveJobs } from '../../runtime/helper-jobs.ts';

const MEMORY_LIMIT_MB = 1024;

function lazy<Name extends string, Module extends Record<Name, (args: never) => unknown>>(
  load: () => Promise<Module>,
  name: Name,
): (args: Parameters<Module[Name]>[0]) => Promise<Awaited<ReturnType<Module[Name]>>> {
  return async (args): Promise<Awaited<ReturnType<Module[Name]>>> =>
    (await (await load())[name](args as never)) as Awaited<ReturnType<Module[Name]>>;
}

const jobs = {
  htmlText: lazy(() => import('./html.ts'), 'htmlText'),
  pdfText: lazy(() => import('./pdf.ts'), 'pdfText'),
  pdfPage: lazy(() => import('./pdf.ts'), 'pdfPage'),
  pdfLayout: lazy(() => import('./pdf.ts'), 'pdfLayout'),
  printedPicture: lazy(() => import('../render/printed-picture.ts'), 'printedPicture'),
  viewOfPicture: lazy(() => import('./picture.ts'), 'viewOfPicture'),
  convertPicture: lazy(() => import('./picture.ts'), 'convertPicture'),
};

export type ParserJobs = typeof jobs;

serveJobs(jobs, { memoryMb: MEMORY_LIMIT_MB });
