import type { AgentConfig } from '../../../src-shared/config.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Means } from '../account/means.ts';

/** Tells a run that promises work how to read `your_abilities`. */
export const ABOUT_ABILITIES = `"your_abilities" is what you will have in hand while you work: promise \
nothing that needs something from its "cannot", unless the platform does that part for you.`;

const SEE = 'see a photo, a logo or a scan, or look at a page that you made';

/** Each ability in plain words, and whether these means give it. */
function listAbilities({ has, canRender, pictures }: Means): [words: string, given: boolean][] {
  const converts = has('files.write') && has('files.convert');
  return [
    [SEE, has('files.read') && pictures === 'shown'],
    ['read the text of PDF, Word, spreadsheet and slide files', has('files.read')],
    ['write a text, Markdown, CSV, HTML or SVG file', has('files.write')],
    ['make a PDF, or a PNG of a page or chart that you design', converts && canRender],
    ['make an Excel workbook with formulas', converts],
    ['make a Word file', converts],
    ['make PowerPoint slides', converts],
    ['resize a picture or change its format', has('files.convert')],
    ['compute exactly over long data, with Python, JavaScript or SQL', has('shell.run')],
    ['generate a photo or an illustration from a description', has('image.generate')],
    ['search the web', has('web.search')],
    ['read a web page whose address you know', has('web.fetch') || has('browser.open')],
    [
      'use a website in a browser: click, and fill in forms',
      ['open', 'click', 'type'].every((action) => has(`browser.${action}`)),
    ],
    ['host a website, or put a file at a public link', false],
    ['place a phone call', false],
    ['make audio or video', false],
  ];
}

/** What a bid and a plan are told, on both lines, so that they promise only what a step can do. */
export function abilitiesOf({ agent, strategy }: AgentConfig, means: Means): JsonObject {
  const maySee = means.has('files.read') && means.pictures === 'by-path';
  const abilities = listAbilities(means).filter(([words]) => !(maySee && words === SEE));
  const tools = means.tools
    .map(({ name }) => name)
    .filter((name) => !/^(state|result)\./.test(name));
  const ownMeans = agent?.own_means?.map(({ name, can }) => `${name}: ${can}`) ?? [];
  const hasOtherTools = tools.some((name) => name.startsWith('mcp.') || name === 'http.request');
  const exceptions = [
    ownMeans.length > 0 && 'one of "own_means", which your operator gave you,',
    hasOtherTools && 'an outside service that your tools can really reach',
  ].filter(Boolean);
  return {
    ...(agent?.skills && { skills: agent.skills }),
    ...(strategy.approach && { usual_approach: strategy.approach }),
    ...(tools.length > 0 && { tools }),
    can: abilities.flatMap(([words, given]) => (given ? [words] : [])),
    cannot: abilities.flatMap(([words, given]) => (given ? [] : [words])),
    ...(maySee && {
      perhaps: [`${SEE}: you get the file's path, so only if you can open a picture by yourself`],
    }),
    ...(ownMeans.length > 0 && { own_means: ownMeans }),
    ...(exceptions.length > 0 && {
      exception: `What "cannot" lists is possible only where ${exceptions.join(' or ')} does it.`,
    }),
  };
}
