import type { Means } from '../account/means.ts';

function making({ has, canRender }: Means): string | false {
  if (!has('files.write')) return false;
  if (!has('files.convert'))
    return 'files.write makes text files only. Never type out a PDF or an office file by hand.';
  const sources = [
    canRender && 'HTML or SVG for a PDF or a PNG',
    'Markdown for a Word file or slides',
    'JSON or CSV for a workbook',
  ];
  return `Write the source with files.write (${sources.filter(Boolean).join('; ')}), then make the \
file with files.convert. Never type out a PDF or an office file by hand.`;
}

function checking({ has, pictures }: Means): string | false {
  if (!has('files.read')) return false;
  const how =
    pictures === 'none'
      ? 'read it back with files.read'
      : 'read it back with files.read, and view each picture and each page of a PDF ("view": true)';
  const fix = has('files.edit') ? 'Fix what is wrong with files.edit' : 'Fix what is wrong';
  return `Look at a file before you hand it in: ${how}. ${fix}, and look again.`;
}

/** How a step works with files, on both lines. It names only tools that the agent may use. */
export function fileWork(means: Means): string | undefined {
  const lines = [
    means.has('files.read') &&
      "Read the person's files first, with files.read, and use what is in them.",
    means.has('shell.run') &&
      'Compute totals, counts and other figures with shell.run, never in your head. Of a long table, read only the first lines, with head.',
    making(means),
    checking(means),
  ].filter(Boolean);
  return lines.length > 0 ? ['When the work involves files:', ...lines].join('\n- ') : undefined;
}
