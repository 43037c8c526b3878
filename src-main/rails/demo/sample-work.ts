import { type JsonObject, list, object } from '../../../src-shared/json.ts';
import { words } from './wake.ts';
import { quotable, SAMPLE } from './wording.ts';

const OPTIONS = [
  {
    name: 'The specialist',
    why: 'Does only this, and has the best record for it.',
    trade_off: 'Costs the most and books up early.',
  },
  {
    name: 'The all-rounder',
    why: 'Good quality at a fair price, and free this week.',
    trade_off: 'Less depth if the job turns out to be unusual.',
  },
  {
    name: 'Do it yourself',
    why: 'The cheapest way, and you can start today.',
    trade_off: 'Takes an afternoon of your own time.',
  },
];

const NEXT_STEPS = [
  'Check that the price and the dates suit you.',
  'Ask for the offer in writing before you agree.',
  'Keep the specialist as your second choice.',
];

const PICK = 'Go with the all-rounder: it is the best balance of quality, speed and price.';

function cards(fields: string[], count: number): JsonObject[] {
  return Array.from({ length: count }, (_, index) => {
    const option: JsonObject = OPTIONS[index] ?? {};
    return Object.fromEntries(
      fields.map((field) => [
        field,
        option[field] ?? `Sample ${field.replaceAll('_', ' ')} for option ${index + 1}`,
      ]),
    );
  });
}

export interface Assignment {
  title: string;
  deliverable: unknown;
  /** Why the last hand-in came back, if it did. */
  sentBack: string;
}

export const paragraph = (text: string): JsonObject => ({ type: 'paragraph', text });

const revisionNote = (sentBack: string): string =>
  sentBack && `Revised after your note: “${quotable(sentBack, 160)}”.`;

export function sampleDocument({ title, deliverable, sentBack }: Assignment): JsonObject {
  const { fields, min_count: least } = object(deliverable);
  const names = list(fields).map(words).filter(Boolean);
  const work =
    names.length > 0
      ? [{ type: 'cards', items: cards(names, Math.max(OPTIONS.length, Number(least) || 0)) }]
      : [paragraph(PICK), { type: 'bullets', title: 'What to do next', items: NEXT_STEPS }];
  const revised = revisionNote(sentBack);
  return {
    title: quotable(title, 80),
    blocks: [...(revised ? [paragraph(revised)] : []), ...work, paragraph(SAMPLE)],
  };
}

export function sampleText({ title, sentBack }: Assignment): string {
  return [`${quotable(title, 80)}.`, revisionNote(sentBack), PICK, ...NEXT_STEPS, SAMPLE]
    .filter(Boolean)
    .join('\n');
}

/** A one-page PDF that needs no renderer. It is plain ASCII, so that its character offsets are its byte offsets. */
function pdf(text: string): string {
  const lines = text.split('\n').map((line) => {
    const ascii = line.replace(/[“”]/g, '"').replace(/[^ -~]/g, '');
    return `(${ascii.slice(0, 90).replace(/[\\()]/g, '\\$&')}) '`;
  });
  const page = `BT /F1 12 Tf 20 TL 56 760 Td\n${lines.join('\n')}\nET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${page.length} >>\nstream\n${page}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, each] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${each}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>`;
  return `${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`;
}

const FILE_MAKERS: Record<string, (text: string) => string> = {
  pdf,
  md: (text) => `# ${text.replaceAll('\n', '\n\n')}\n`,
  txt: (text) => `${text}\n`,
  json: (text) => JSON.stringify({ lines: text.split('\n') }, null, 2),
  svg: () =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="520" height="80"><text x="16" y="44">${SAMPLE}</text></svg>`,
};

/** A file of the first promised type that a script can make. */
export function sampleFile(
  assignment: Assignment,
  text = sampleText(assignment),
): { path: string; content: string } {
  const promised = list(object(assignment.deliverable).types).map(words);
  const type = promised.find((each) => Object.hasOwn(FILE_MAKERS, each)) ?? 'pdf';
  const make = FILE_MAKERS[type] ?? pdf;
  return { path: `scripted-sample.${type}`, content: make(text) };
}
