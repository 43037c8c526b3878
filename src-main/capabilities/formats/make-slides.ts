// Markdown as slides: a heading of level 1 or 2, or a rule, starts each.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { MarkedToken, Tokens } from 'marked';
import pptxgenjs from 'pptxgenjs';
import {
  blocksOf,
  COLOURS,
  fitted,
  type MadeDocument,
  type MarkdownJob,
  type Span,
  spansOf,
  withoutControls,
} from './markdown.ts';

// Its declarations describe a CommonJS module, while Node loads the class itself.
const Deck = pptxgenjs as unknown as typeof pptxgenjs.default;
type Deck = InstanceType<typeof Deck>;
type Slide = ReturnType<Deck['addSlide']>;
type TextRuns = Exclude<Parameters<Slide['addText']>[0], string>;

interface Line {
  spans: Span[];
  bullet?: { level: number; number?: number };
}

interface Content {
  title: Span[];
  lines: Line[];
  tables: Tokens.Table[];
  pictures: { bytes: Uint8Array; description: string }[];
}

/** In inches, on a wide slide. */
type Box = Record<'x' | 'y' | 'w' | 'h', number>;

const BODY: Box = { x: 0.7, y: 1.5, w: 11.9, h: 5.3 };
const GAP = 0.3;
const TYPE_SIZES = [24, 22, 20, 18, 16, 14, 12];
const SMALLEST_TYPE = 12;

function linesOf(token: MarkedToken, level = 0): Line[] {
  switch (token.type) {
    case 'list':
      return token.items.flatMap(({ tokens }) => {
        const lists = (tokens as MarkedToken[]).filter(({ type }) => type === 'list');
        const spans = spansOf(tokens.filter(({ type }) => type !== 'list'));
        const bullet = { level, number: token.ordered ? token.start || 1 : undefined };
        return [{ spans, bullet }, ...lists.flatMap((list) => linesOf(list, level + 1))];
      });
    case 'code':
      return withoutControls(token.text)
        .split('\n')
        .map((text) => ({ spans: [{ text: text || ' ', code: true }] }));
    case 'heading':
      return [{ spans: spansOf(token.tokens, { bold: true }) }];
    case 'blockquote':
      return [{ spans: spansOf(token.tokens, { italic: true }) }];
    default:
      return [{ spans: spansOf([token]) }];
  }
}

function slidesOf({ text, pictures }: MarkdownJob): Content[] {
  const empty = (): Content => ({ title: [], lines: [], tables: [], pictures: [] });
  let slide = empty();
  const slides = [slide];
  for (const token of blocksOf(text)) {
    const isTitle = token.type === 'heading' && token.depth <= 2;
    if (isTitle || token.type === 'hr') slides.push((slide = empty()));
    if (isTitle) slide.title = spansOf(token.tokens);
    else if (token.type === 'table') slide.tables.push(token);
    else {
      for (const line of linesOf(token)) {
        for (const { picture = '', text: description } of line.spans) {
          const bytes = pictures.get(picture);
          if (bytes) slide.pictures.push({ bytes, description });
        }
        const spans = line.spans.filter(({ picture }) => picture === undefined);
        if (spans.some(({ text: words }) => words.trim())) slide.lines.push({ ...line, spans });
      }
    }
  }
  return slides.filter((each) => Object.values(each).some((part: unknown[]) => part.length > 0));
}

function runsOf(lines: Line[]): TextRuns {
  return lines.flatMap(({ spans, bullet }) =>
    spans.map(({ text, bold, italic, strike, code, link }, index) => ({
      text: text === '\n' ? ' ' : text,
      options: {
        bold,
        italic,
        strike,
        breakLine: index === spans.length - 1,
        ...(code && { fontFace: 'Consolas' }),
        ...(link && { hyperlink: { url: link } }),
        // A bullet on a later run would start a paragraph of its own.
        ...(bullet &&
          index === 0 && {
            indentLevel: bullet.level,
            bullet: bullet.number
              ? { type: 'number' as const, numberStartAt: bullet.number, indent: 36 }
              : true,
          }),
      },
    })),
  );
}

/** An estimate, in inches, from the average width of a letter. */
function heightOf(characters: number, size: number, width: number): number {
  const lines = Math.max(1, Math.ceil((characters * size * 0.52) / 72 / (width - 0.4)));
  return (lines * size * 1.2 + size * 0.5) / 72;
}

function heightsOf({ lines, tables }: Content, size: number, width: number): number[] {
  const sum = (heights: number[]): number => heights.reduce((a, b) => a + b, 0);
  const ofRow = (row: Tokens.TableCell[]): number =>
    Math.max(...row.map(({ text }) => heightOf(text.length, size - 4, width / row.length))) + 0.05;
  return [
    sum(lines.map(({ spans }) => heightOf(sum(spans.map(({ text }) => text.length)), size, width))),
    ...tables.map(({ header, rows }) => sum([header, ...rows].map(ofRow)) + GAP),
  ];
}

function addTable(slide: Slide, table: Tokens.Table, box: Box, fontSize: number): void {
  const rows = [table.header, ...table.rows].map((row, r) =>
    row.map(({ tokens }, c) => ({
      text: runsOf([{ spans: spansOf(tokens, { bold: r === 0 }) }]),
      options: {
        align: table.align[c] ?? 'left',
        ...(r === 0 && { fill: { color: COLOURS.tint } }),
      },
    })),
  );
  const border = { type: 'solid', pt: 0.75, color: COLOURS.line } as const;
  slide.addTable(rows, {
    ...box,
    h: box.h - GAP,
    fontSize,
    border,
    color: COLOURS.text,
    valign: 'middle',
  });
}

function addPictures(slide: Slide, pictures: Content['pictures'], box: Box): void {
  const share = box.w / pictures.length;
  for (const [index, { bytes, description }] of pictures.entries()) {
    const room = { width: share - GAP, height: box.h, perPixel: 1 / 72 };
    const { width: w, height: h, type } = fitted(bytes, room);
    const data = `image/${type === 'png' ? type : 'jpeg'};base64,${Buffer.from(bytes).toString('base64')}`;
    const place = { x: box.x + share * index + (share - w) / 2, y: box.y + (box.h - h) / 2 };
    slide.addImage({ data, ...place, w, h, altText: description });
  }
}

/** Returns false if the words do not fit even in the smallest type. */
function addSlide(deck: Deck, content: Content): boolean {
  const { title, lines, tables, pictures } = content;
  const slide = deck.addSlide({ masterName: 'Content' });
  slide.addText(runsOf([{ spans: title }]), { placeholder: 'title' });
  const hasWords = lines.length + tables.length > 0;
  const w = pictures.length === 0 ? BODY.w : hasWords ? BODY.w / 2 : 0;
  addPictures(slide, pictures, { ...BODY, x: BODY.x + w, w: BODY.w - w });
  if (!hasWords) return true;

  const fits = (size: number): boolean =>
    heightsOf(content, size, w).reduce((a, b) => a + b) <= BODY.h;
  const fontSize = TYPE_SIZES.find(fits) ?? SMALLEST_TYPE;
  const [textHeight = 0, ...tableHeights] = heightsOf(content, fontSize, w);
  if (lines.length > 0) {
    const h = tables.length > 0 ? textHeight : BODY.h;
    const type = { fontSize, color: COLOURS.text, paraSpaceAfter: fontSize / 2 };
    slide.addText(runsOf(lines), { ...BODY, w, h, valign: 'top', ...type });
  }
  let y = BODY.y + (textHeight && textHeight + GAP / 2);
  for (const [index, table] of tables.entries()) {
    const h = tableHeights[index] ?? 0;
    addTable(slide, table, { x: BODY.x, y, w, h }, fontSize - 4);
    y += h;
  }
  return fits(fontSize);
}

function addCover(deck: Deck, { title, lines, pictures }: Content): void {
  const slide = deck.addSlide({ masterName: 'Cover' });
  slide.addText(runsOf([{ spans: title }]), { placeholder: 'title' });
  const box = { ...BODY, y: 4.4, h: 2 };
  if (lines.length > 0)
    slide.addText(runsOf(lines), {
      ...box,
      fontSize: 22,
      color: COLOURS.text,
      align: 'center',
      valign: 'top',
    });
  addPictures(slide, pictures, { ...BODY, y: 0.7, h: 1.9 });
}

function newDeck(): Deck {
  const deck = Object.assign(new Deck(), { author: '', company: '', subject: '', title: '' });
  deck.layout = 'LAYOUT_WIDE';
  deck.theme = { headFontFace: 'Calibri', bodyFontFace: 'Calibri' };
  const band = {
    rect: { x: 0, y: 0, w: '100%', h: 0.16, fill: { color: COLOURS.accent } },
  } as const;
  const title = (box: Box, fontSize: number, align: 'left' | 'center') => {
    const type = { fontSize, align, bold: true, color: COLOURS.accent, valign: 'middle' } as const;
    return {
      placeholder: {
        options: { name: 'title', type: 'title' as const, ...box, ...type },
        text: '',
      },
    };
  };
  deck.defineSlideMaster({
    title: 'Cover',
    objects: [band, title({ ...BODY, y: 2.7, h: 1.6 }, 44, 'center')],
  });
  deck.defineSlideMaster({
    title: 'Content',
    objects: [band, title({ ...BODY, y: 0.45, h: 0.9 }, 32, 'left')],
    slideNumber: { x: 12.3, y: 6.95, fontSize: 11, color: COLOURS.text },
  });
  return deck;
}

/** The library repeats a paragraph's properties before each later run, which takes its bullet away. */
function withOneHeadEach(deck: Uint8Array): Uint8Array {
  const repeated = /(?<=<\/a:r>)<a:pPr\b(?:[^>]*\/>|.*?<\/a:pPr>)/gs;
  const parts = unzipSync(deck, { filter: ({ name }) => !name.endsWith('/') });
  for (const [name, part] of Object.entries(parts))
    if (/^ppt\/slides\/.*\.xml$/.test(name))
      parts[name] = strToU8(strFromU8(part).replace(repeated, ''));
  return zipSync(parts);
}

export async function makeSlides(job: MarkdownJob): Promise<MadeDocument & { slides: number }> {
  const deck = newDeck();
  const slides = slidesOf(job);
  const problems: string[] = [];
  for (const [index, content] of slides.entries()) {
    const { lines, tables } = content;
    const isCover =
      index === 0 &&
      tables.length === 0 &&
      lines.length <= 3 &&
      !lines.some(({ bullet }) => bullet);
    if (isCover) addCover(deck, content);
    else if (!addSlide(deck, content)) problems.push(`Slide ${index + 1} is too full. Split it.`);
  }
  const bytes = (await deck.write({ outputType: 'uint8array' })) as Uint8Array;
  return { bytes: withOneHeadEach(bytes), slides: slides.length, problems };
}
