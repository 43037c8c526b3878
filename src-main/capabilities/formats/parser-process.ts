// The program that parses and makes files. Each job loads only the libraries that it needs.
import { serveJobs } from '../../system/helper-jobs.ts';

const MEMORY_LIMIT_MB = 1024;

function lazy<Name extends string, Module extends Record<Name, (args: never) => unknown>>(
  load: () => Promise<Module>,
  name: Name,
): (args: Parameters<Module[Name]>[0]) => Promise<Awaited<ReturnType<Module[Name]>>> {
  return async (args): Promise<Awaited<ReturnType<Module[Name]>>> =>
    (await (await load())[name](args as never)) as Awaited<ReturnType<Module[Name]>>;
}

const jobs = {
  plainText: lazy(() => import('./plain-text.ts'), 'plainText'),
  readableText: lazy(() => import('./plain-text.ts'), 'readableText'),
  pdfText: lazy(() => import('./pdf.ts'), 'pdfText'),
  pdfPage: lazy(() => import('./pdf.ts'), 'pdfPage'),
  drawPdfPage: lazy(() => import('./pdf.ts'), 'drawPdfPage'),
  pdfLayout: lazy(() => import('./pdf.ts'), 'pdfLayout'),
  printedPicture: lazy(() => import('../render/printed-picture.ts'), 'printedPicture'),
  viewOfPicture: lazy(() => import('./picture.ts'), 'viewOfPicture'),
  convertPicture: lazy(() => import('./picture.ts'), 'convertPicture'),
  officeText: lazy(() => import('./office-text.ts'), 'officeText'),
  workbookText: lazy(() => import('./workbook-text.ts'), 'workbookText'),
  sheetAsCsv: lazy(() => import('./workbook-text.ts'), 'sheetAsCsv'),
  tables: lazy(() => import('./workbook-text.ts'), 'tables'),
  makeWorkbook: lazy(() => import('./make-workbook.ts'), 'makeWorkbook'),
  markdownPage: lazy(() => import('./markdown.ts'), 'markdownPage'),
  markdownPictures: lazy(() => import('./markdown.ts'), 'markdownPictures'),
  makeWord: lazy(() => import('./make-word.ts'), 'makeWord'),
  makeSlides: lazy(() => import('./make-slides.ts'), 'makeSlides'),
  standalonePage: lazy(() => import('./standalone-page.ts'), 'standalonePage'),
};

export type ParserJobs = typeof jobs;

serveJobs(jobs, { memoryMb: MEMORY_LIMIT_MB });
