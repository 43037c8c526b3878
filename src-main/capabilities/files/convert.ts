import { z } from 'zod';
import { InputError } from '../../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../../runtime/capability.ts';
import { readRunFile, resolveInside } from '../../runtime/run-files.ts';
import { extensionOf, formatOf } from '../formats/format.ts';
import type { Renderer } from '../render/renderer.ts';
import { aboutFile } from './about-file.ts';
import type { Converted, Source } from './conversions.ts';
import { saveFile } from './save.ts';

const MOST_PROBLEMS = 20;

const pixels = z.int().min(1).max(10_000).optional();

const input = z.strictObject({
  from: z.string().min(1),
  to: z.string().min(1),
  width: pixels,
  height: pixels,
  page: z.int().min(1).optional(),
});

const DESCRIPTION = `Make a file from another, by extension. \
html, md or svg to pdf or png, with the folder's pictures and fonts, CSS @page and scripts, but no network; Inter is the only font that is sure to be there. \
md to docx, or pptx (## starts a slide). html or md to one html with its pictures inside. \
A picture or pdf page to png, jpg or webp, fitted to width and height. \
xlsx to csv (page is the sheet); pdf or docx to txt. csv or json to xlsx, where json is \
{"sheets":[{"name","rows":[[cell]],"header_row"?:1,"columns"?:[{width,format}],\
"charts"?:[{type:"column"|"line"|"pie",title,categories:"A2:A9",series:[{name,values}]}]}]} and a cell is \
a value or {value|formula|date,format,bold,fill,wrap}. Formulas are computed for you.`;

async function convert(source: Source, extension: string): Promise<Converted> {
  const { CONVERSIONS } = await import('./conversions.ts');
  const conversion = CONVERSIONS.get(extension);
  if (conversion?.from.includes(source.format)) return conversion.convert(source);
  const possible = [...CONVERSIONS].filter(([, { from }]) => from.includes(source.format));
  const choice = possible.map(([name]) => `.${name}`).join(', ');
  const hint = conversion ? ` A .${extension} is made from: ${conversion.from.join(', ')}.` : '';
  throw new InputError('no-conversion', `It can become only: ${choice}.${hint}`);
}

export function convertTool(renderer: Renderer): Capability {
  return defineCapability({
    name: 'files.convert',
    description: DESCRIPTION,
    reach: 'own-files',
    input,
    async execute({ from, to, ...options }, context) {
      const folder = context.run.filesFolder();
      const { path, bytes } = await readRunFile(folder, from);
      // The call is made again after a crash, which must find its source as it was.
      if ((await resolveInside(folder, to)).path === path)
        throw new InputError('same-file', '"to" would replace "from". Give it another name.');
      const format = await formatOf(bytes, path);
      const source = { folder, path, bytes, format, options, renderer, signal: context.signal };
      const converting = convert(source, extensionOf(to));
      const {
        bytes: made,
        problems = [],
        ...facts
      } = await aboutFile(`${path} was not converted.`, converting);
      const saved = await saveFile(context, to, made);
      const faults = problems.length > 0 && { problems: problems.slice(0, MOST_PROBLEMS) };
      return { output: { ...saved, ...facts, ...faults } };
    },
  });
}
