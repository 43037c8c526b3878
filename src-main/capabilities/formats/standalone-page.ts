// A web page is handed in as one file, so what it takes from the folder has to go inside it.
import { decodeText } from '../../../src-shared/decode-text.ts';
import { readRunFile, type RunFile } from '../../runtime/run-files.ts';
import { pathMeantBy } from './page-address.ts';
import { parseHtml } from './parse-html.ts';

const CSS_ADDRESS = /url\(\s*(["']?)([^"')]+)\1\s*\)/g;

export async function standalonePage(source: {
  html: string;
  folder: string;
  path: string;
}): Promise<{ html: string; problems: string[] }> {
  const problems = new Set<string>();

  async function contentOf(file: RunFile): Promise<Buffer> {
    if (file.kind.type !== 'css') return file.bytes;
    return Buffer.from(await inlineStyle((await decodeText(file.bytes)) ?? '', file.path));
  }

  async function inline(address: string, from: string): Promise<string> {
    const path = pathMeantBy(address.trim(), from);
    if (path === undefined) return address;
    const file = await readRunFile(source.folder, path).catch(() => undefined);
    if (file)
      return `data:${file.kind.media_type};base64,${(await contentOf(file)).toString('base64')}`;
    problems.add(`${address} is not a file in the folder.`);
    return address;
  }

  async function inlineStyle(css: string, from: string): Promise<string> {
    let inlined = css;
    for (const [whole, , address = ''] of css.matchAll(CSS_ADDRESS)) {
      // A style sheet that imports itself would never end.
      const data = /\.css\b/i.test(address) ? address : await inline(address, from);
      if (data !== address) inlined = inlined.replace(whole, () => `url(${data})`);
    }
    return inlined;
  }

  const page = parseHtml(source.html);
  const rewrite = async (selector: string, name: string, how: typeof inline): Promise<void> => {
    for (const element of page.querySelectorAll(selector))
      element.setAttribute(name, await how(element.getAttribute(name) ?? '', source.path));
  };
  await rewrite('[src]', 'src', inline);
  await rewrite('link[href], image[href]', 'href', inline);
  await rewrite('[style]', 'style', inlineStyle);
  for (const style of page.querySelectorAll('style'))
    style.textContent = await inlineStyle(style.textContent, source.path);
  return { html: page.toString(), problems: [...problems] };
}
