import {
  BorderStyle,
  Document,
  ExternalHyperlink,
  Footer,
  ImageRun,
  type INumberingOptions,
  type IParagraphOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from 'docx';
import type { MarkedToken, Tokens } from 'marked';
import {
  blocksOf,
  COLOURS,
  fitted,
  type MadeDocument,
  type MarkdownJob,
  type Span,
  spansOf,
  withoutControls,
  wordsIn,
} from './markdown.ts';

type Block = Paragraph | Table;

/** Word measures in twentieths of a point, type in half points, and pictures in pixels. */
const TEXT_WIDTH = 9026;
const INDENT = 360;
const PICTURE_BOX = { width: 600, height: 760, perPixel: 1 };
const LIST_LEVELS = 9;

const LINE = { style: BorderStyle.SINGLE, size: 4, color: COLOURS.line };
const NO_LINE = { style: BorderStyle.NONE };
const HEADINGS = ['Heading1', 'Heading2', 'Heading3', 'Heading4', 'Heading5', 'Heading6'] as const;

const headingStyle = (size: number, before: number) => ({
  run: { font: 'Calibri', size, bold: true, color: COLOURS.accent },
  paragraph: { keepNext: true, spacing: { before, after: 120 } },
});

const STYLES = {
  default: {
    document: {
      run: { font: 'Calibri', size: 22, color: COLOURS.text },
      paragraph: { spacing: { after: 140, line: 271, lineRule: 'auto' as const } },
    },
    heading1: headingStyle(40, 240),
    heading2: headingStyle(28, 320),
    heading3: headingStyle(24, 240),
    heading4: headingStyle(22, 200),
  },
};

class WordWriter {
  /** Each list counts by itself. */
  readonly lists: INumberingOptions['config'][number][] = [];
  readonly #pictures: MarkdownJob['pictures'];

  constructor(pictures: MarkdownJob['pictures']) {
    this.#pictures = pictures;
  }

  blocks(tokens: MarkedToken[], place: IParagraphOptions = {}, depth = 0): Block[] {
    return tokens.flatMap((token) => this.#block(token, place, depth));
  }

  #block(token: MarkedToken, place: IParagraphOptions, depth: number): Block[] {
    switch (token.type) {
      case 'heading':
        return [this.#paragraph(spansOf(token.tokens), { heading: HEADINGS[token.depth - 1] })];
      case 'paragraph':
      case 'text':
        return [this.#paragraph(spansOf([token]), place)];
      case 'list':
        return this.#list(token, depth);
      case 'table':
        return [this.#table(token), new Paragraph({ spacing: { after: 0 } })];
      case 'blockquote': {
        const border = { left: { ...LINE, size: 18, space: 10 } };
        return this.blocks(token.tokens as MarkedToken[], { indent: { left: INDENT }, border });
      }
      case 'code': {
        const lines = withoutControls(token.text).split(/(\n)/);
        const spans = lines.map((text) => ({ text, code: true }));
        return [this.#paragraph(spans, { shading: { fill: COLOURS.tint } })];
      }
      case 'hr':
        return [new Paragraph({ border: { bottom: LINE } })];
      case 'html': {
        const text = withoutControls(wordsIn(token.text)).trim();
        return text ? [this.#paragraph([{ text }], place)] : [];
      }
      default:
        return [];
    }
  }

  #paragraph(spans: Span[], options: IParagraphOptions): Paragraph {
    return new Paragraph({ ...options, children: spans.map((span) => this.#run(span)) });
  }

  #run({ text, picture, bold, italic, strike, code, link }: Span): ParagraphChild {
    const data = picture === undefined ? undefined : this.#pictures.get(picture);
    if (data) {
      const { type, ...transformation } = fitted(data, PICTURE_BOX);
      const altText = { name: text || 'Picture', description: text };
      return new ImageRun({ type, data, transformation, altText });
    }
    if (text === '\n') return new TextRun({ break: 1 });
    const font = code ? 'Consolas' : undefined;
    const run = new TextRun({
      text,
      bold,
      italics: italic,
      strike,
      font,
      style: link && 'Hyperlink',
    });
    return link ? new ExternalHyperlink({ link, children: [run] }) : run;
  }

  #list({ ordered, start, items }: Tokens.List, depth: number): Block[] {
    const reference = `list-${this.lists.length}`;
    const level = Math.min(depth, LIST_LEVELS - 1);
    const left = INDENT * (level + 2);
    this.lists.push({
      reference,
      levels: Array.from({ length: level + 1 }, (_, each) => ({
        level: each,
        format: ordered ? 'decimal' : 'bullet',
        text: ordered ? `%${each + 1}.` : '•',
        start: start || 1,
        style: { paragraph: { indent: { left, hanging: INDENT } } },
      })),
    });
    return items.flatMap((item) => {
      const tokens = item.tokens as MarkedToken[];
      const words = tokens.findIndex(({ type }) => type !== 'checkbox');
      const opens = ['text', 'paragraph'].includes(tokens[words]?.type ?? '') ? words + 1 : 0;
      const mark = { numbering: { reference, level }, spacing: { after: 60 } };
      return [
        this.#paragraph(spansOf(tokens.slice(0, opens)), mark),
        ...this.blocks(tokens.slice(opens), { indent: { left } }, depth + 1),
      ];
    });
  }

  #table({ header, rows, align }: Tokens.Table): Table {
    // Columns share the width by the root of their longest text, so that none is starved.
    const weights = header.map((_, c) =>
      Math.sqrt(
        [header, ...rows].reduce((most, row) => Math.max(most, row[c]?.text.length ?? 0), 4),
      ),
    );
    const total = weights.reduce((sum, weight) => sum + weight);
    const columnWidths = weights.map((weight) => Math.floor((TEXT_WIDTH * weight) / total));
    const toRow = (cells: Tokens.TableCell[], isHeader: boolean): TableRow =>
      new TableRow({
        tableHeader: isHeader || undefined,
        cantSplit: true,
        children: cells.map(({ tokens }, c) => {
          const options = { alignment: align[c] ?? undefined, spacing: { after: 0 } };
          return new TableCell({
            width: { size: columnWidths[c] ?? 0, type: 'dxa' },
            shading: isHeader ? { fill: COLOURS.tint } : undefined,
            children: [this.#paragraph(spansOf(tokens, { bold: isHeader || undefined }), options)],
          });
        }),
      });
    const sides = { left: NO_LINE, right: NO_LINE, insideVertical: NO_LINE };
    return new Table({
      width: { size: TEXT_WIDTH, type: 'dxa' },
      columnWidths,
      margins: { top: 70, bottom: 70, left: 110, right: 110 },
      borders: { ...sides, top: LINE, bottom: LINE, insideHorizontal: LINE },
      rows: [toRow(header, true), ...rows.map((cells) => toRow(cells, false))],
    });
  }
}

export async function makeWord({ text, pictures }: MarkdownJob): Promise<MadeDocument> {
  const writer = new WordWriter(pictures);
  const children = writer.blocks(blocksOf(text));
  const pageNumber = new TextRun({ children: [PageNumber.CURRENT], size: 18 });
  const footer = new Footer({
    children: [new Paragraph({ alignment: 'right', children: [pageNumber] })],
  });
  const document = new Document({
    creator: ' ',
    lastModifiedBy: ' ',
    styles: STYLES,
    numbering: { config: writer.lists },
    sections: [{ children, footers: { default: footer } }],
  });
  return { bytes: await Packer.toBuffer(document), problems: [] };
}
