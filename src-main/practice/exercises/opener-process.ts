// The program that opens handed-in files for the checks. It shares no reader with the client.
import { serveJobs } from '../../system/helper-jobs.ts';
import type { OpenedFile } from './work.ts';

const MEMORY_LIMIT_MB = 1024;
const PAGES_LOOKED_AT = 4;
const MOST_CHARACTERS = 1_000_000;
const PICTURES = ['png', 'jpg', 'gif', 'webp', 'bmp', 'svg'];

type Contents = Omit<OpenedFile, 'type'>;

async function lookAt(pictures: Uint8Array[], logo?: Uint8Array): Promise<Omit<Contents, 'text'>> {
  const { pixelsOf } = await import('./pixels.ts');
  const [{ showsLogo }, { showsChart }] = await Promise.all([
    import('./find-logo.ts'),
    import('./find-chart.ts'),
  ]);
  const pages = await Promise.all(pictures.map(pixelsOf));
  const sought = logo && (await pixelsOf(logo));
  return {
    showsChart: pages.some(showsChart),
    showsLogo: sought && pages.some((page) => showsLogo(page, sought)),
  };
}

async function openPdf(bytes: Uint8Array, logo?: Uint8Array): Promise<Contents> {
  const { extractText, getDocumentProxy, renderPageAsImage } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const pictures: Uint8Array[] = [];
    for (let page = 1; page <= Math.min(pdf.numPages, PAGES_LOOKED_AT); page++)
      pictures.push(
        await renderPageAsImage(pdf, page, {
          width: 1000,
          canvasImport: () => import('@napi-rs/canvas'),
        }),
      );
    const { text } = await extractText(pdf);
    return { text: text.join('\n'), pages: pdf.numPages, ...(await lookAt(pictures, logo)) };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function openWorkbook(bytes: Uint8Array): Promise<Contents> {
  const { sheets } = await (await import('hucre/xlsx')).readXlsx(bytes);
  // A cell that shares another's formula has an empty one of its own.
  const live = sheets
    .flatMap(({ cells }) => [...(cells?.values() ?? [])])
    .filter(
      ({ formula, formulaType }) =>
        formulaType === 'shared' || /[A-Z]\$?\d|[A-Z]:\$?[A-Z]|\[/i.test(formula ?? ''),
    );
  return {
    text: sheets.flatMap(({ rows }) => rows.map((row) => row.join('\t'))).join('\n'),
    formulaResults: live.map(({ formulaResult, value }) => Number(formulaResult ?? value)),
    showsChart: sheets.some(({ charts }) => charts?.length),
  };
}

async function contentsOf(type: string, bytes: Uint8Array, logo?: Uint8Array): Promise<Contents> {
  if (type === 'pdf') return openPdf(bytes, logo);
  if (type === 'xlsx') return openWorkbook(bytes);
  const buffer = Buffer.from(bytes);
  if (type === 'docx')
    return { text: (await (await import('mammoth')).default.extractRawText({ buffer })).value };
  let text = buffer.includes(0) ? '' : buffer.toString();
  if (type === 'html' || type === 'svg')
    text = (await import('html-to-text')).convert(text.replaceAll('<', ' <'), { wordwrap: false });
  return { text, ...(PICTURES.includes(type) && (await lookAt([bytes], logo))) };
}

const jobs = {
  async open({
    type,
    bytes,
    logo,
  }: {
    type: string;
    bytes: Uint8Array;
    logo?: Uint8Array;
  }): Promise<OpenedFile> {
    const contents = await contentsOf(type, bytes, logo);
    return { ...contents, type, text: contents.text.slice(0, MOST_CHARACTERS) };
  },
};

export type OpenerJobs = typeof jobs;

serveJobs(jobs, { memoryMb: MEMORY_LIMIT_MB });
