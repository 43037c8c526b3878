// The text of Word, PowerPoint and OpenDocument files.
import { posix } from 'node:path';
import { type Archive, damaged, openArchive } from './archive.ts';
import {
  cell,
  elements,
  heading,
  link,
  listItem,
  type MarkupNode,
  outline,
  paragraph,
  parseXml,
  picture,
  row,
  type Rules,
  skip,
  table,
  textUnder,
} from './outline.ts';

const MOST_WORD_COLUMNS = 63;

/** A merged cell leaves the other places that it covers empty, so that every column stays in line. */
function htmlTable(element: MarkupNode): string {
  const rows = elements(element, 'tr');
  const grid = rows.map((): (string | undefined)[] => []);
  for (const [r, { childNodes }] of rows.entries()) {
    let column = 0;
    for (const each of childNodes) {
      while (grid[r]?.[column] !== undefined) column += 1;
      const span = (name: string): number => Number(each.getAttribute(name)) || 1;
      const width = Math.min(span('colspan'), MOST_WORD_COLUMNS);
      for (const [down, places] of grid.slice(r, r + span('rowspan')).entries()) {
        for (let across = 0; across < width; across += 1)
          places[column + across] = down + across === 0 ? textUnder(each, HTML) : '  |';
      }
    }
  }
  return `\n${grid.map((places) => `|${places.join('')}\n`).join('')}\n`;
}

const HTML: Rules = {
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((level) => [
      `h${level}`,
      (inner: () => string) => heading(level, inner()),
    ]),
  ),
  p: paragraph,
  br: () => '\n',
  ul: (inner) => `\n${inner()}`,
  // The converter does not say where a list's count starts, and a wrong clause number misleads.
  ol: (_, list) =>
    `\n${list.childNodes.map((item) => textUnder(item, HTML).replace('-', '#.')).join('')}`,
  li: (inner) => listItem('-', inner()),
  table: (_, element) => htmlTable(element),
  td: cell,
  th: cell,
  a: (inner, element) => link(inner(), element.getAttribute('href')),
  sup: (inner) => inner().replace(/^(?=[-−]?\d)/, '^'),
  s: (inner) => `~~${inner()}~~`,
  img: (_, element) => picture(element.getAttribute('alt')),
};

const WORD_MARGINS: Rules = {
  'w:p': paragraph,
  'w:tab': () => ' ',
  'w:instrText': skip,
  'w:drawing': skip,
};

const SLIDE: Rules = {
  'a:p': paragraph,
  'a:br': () => '\n',
  'a:tbl': table,
  'a:tblPr': skip,
  'a:tr': row,
  'a:tc': cell,
  'a:fld': skip,
  'p:timing': skip,
  'mc:Fallback': skip,
  'p:pic': (_, element) =>
    `${picture(elements(element, 'p:cNvPr')[0]?.getAttribute('descr') ?? null)}\n`,
};

const OPEN_DOCUMENT: Rules = {
  'text:h': (inner, element) =>
    heading(Number(element.getAttribute('text:outline-level')) || 1, inner()),
  'text:p': paragraph,
  'text:list-item': (inner) => listItem('-', inner()),
  'text:line-break': () => '\n',
  'text:tab': () => '\t',
  'text:s': () => ' ',
  'text:a': (inner, element) => link(inner(), element.getAttribute('xlink:href')),
  'text:note-body': (inner) => ` [${inner().trim()}]`,
  'text:note-citation': skip,
  'text:tracked-changes': skip,
  'office:annotation': (inner) => ` [comment: ${inner().trim()}]`,
  'dc:creator': skip,
  'dc:date': skip,
  'table:table': table,
  'table:table-row': row,
  'table:table-cell': cell,
  'table:covered-table-cell': cell,
  'draw:image': () => picture(null),
};

async function wordText(bytes: Uint8Array, archive: Archive): Promise<string[]> {
  const { default: mammoth } = await import('mammoth');
  const { value } = await mammoth
    .convertToHtml(
      { buffer: Buffer.from(bytes) },
      {
        styleMap: ["p[style-name='Title'] => h1:fresh", 'comment-reference => sup'],
        includeEmbeddedStyleMap: false,
        externalFileAccess: false,
        convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })),
      },
    )
    .catch(() => Promise.reject(damaged()));
  // A letterhead's address and a footer's dates are often nowhere else in the file.
  const margins = archive.names
    .filter((name) => /^word\/(header|footer)\d*\.xml$/.test(name))
    .map((name) => outline(parseXml(archive.read(name)), WORD_MARGINS))
    .filter(Boolean)
    .map((text) => `[header or footer: ${text}]`);
  return [[outline(parseXml(`<body>${value}</body>`), HTML), ...new Set(margins)].join('\n\n')];
}

/** The parts that a part refers to, by the id of the reference. */
function partsOf(archive: Archive, name: string): Map<string | null, string> {
  const folder = posix.dirname(name);
  const list = parseXml(archive.read(`${folder}/_rels/${posix.basename(name)}.rels`));
  return new Map(
    elements(list, 'Relationship').map((each) => [
      each.getAttribute('Id'),
      posix.resolve('/', folder, each.getAttribute('Target') ?? '').slice(1),
    ]),
  );
}

function slidesText(archive: Archive): string[] {
  const deck = 'ppt/presentation.xml';
  if (!archive.names.includes(deck)) throw damaged();
  const parts = partsOf(archive, deck);
  const textOf = (name = ''): string => outline(parseXml(archive.read(name)), SLIDE);
  return elements(parseXml(archive.read(deck)), 'p:sldId').map((entry, index) => {
    const slide = parts.get(entry.getAttribute('r:id')) ?? '';
    const related = [...partsOf(archive, slide).values()];
    const notes = textOf(related.find((name) => name.includes('notesSlide')));
    return `--- Slide ${index + 1} ---\n${textOf(slide)}${notes && `\n[notes: ${notes}]`}`;
  });
}

function openDocumentBody(archive: Archive): MarkupNode {
  const [body] = elements(parseXml(archive.read('content.xml')), 'office:body');
  if (!body) throw damaged();
  return body;
}

/** One text for each slide, or one for the whole of any other document. */
export async function officeText({
  bytes,
  format,
}: {
  bytes: Uint8Array;
  format: 'docx' | 'pptx' | 'odt' | 'odp';
}): Promise<string[]> {
  const archive = openArchive(bytes);
  switch (format) {
    case 'docx':
      return wordText(bytes, archive);
    case 'pptx':
      return slidesText(archive);
    case 'odt':
      return [outline(openDocumentBody(archive), OPEN_DOCUMENT)];
    case 'odp':
      return elements(openDocumentBody(archive), 'draw:page').map(
        (slide, index) => `--- Slide ${index + 1} ---\n${outline(slide, OPEN_DOCUMENT)}`,
      );
  }
}
