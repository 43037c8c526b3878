import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { execa } from 'execa';
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { findElectron } from '../../../scripts/toolchain/electron.js';
import { findBrowser } from '../../../src-main/capabilities/browser/find-browser.ts';
import { canRender, rendererFor } from '../../../src-main/capabilities/render/index.ts';
import { closeRenderers } from '../../../src-main/capabilities/render/render-pool.ts';
import { localSite } from '../../support/local-site.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { requireSystemPart } from '../../support/system-part.ts';

const { signal } = new AbortController();
const electron = findElectron();
const RED = [255, 0, 0, 255];
const BLUE = [0, 0, 255, 255];

function folderWith(files: Record<string, string | Uint8Array>) {
  const folder = join(scratchFolder(), 'run');
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return { folder, path: Object.keys(files)[0] ?? '' };
}

function redSquare() {
  const canvas = createCanvas(40, 40);
  Object.assign(canvas.getContext('2d'), { fillStyle: 'red' }).fillRect(0, 0, 40, 40);
  return canvas.encodeSync('png');
}

async function picture({ bytes }: { bytes: Uint8Array }) {
  const image = await loadImage(Buffer.from(bytes));
  const pen = createCanvas(image.width, image.height).getContext('2d');
  pen.drawImage(image, 0, 0);
  return {
    size: [image.width, image.height],
    at: (x: number, y: number) => [...pen.getImageData(x, y, 1, 1).data],
  };
}

async function poppler(program: string, { bytes }: { bytes: Uint8Array }) {
  return (await execa(program, program === 'pdftotext' ? ['-', '-'] : ['-'], { input: bytes }))
    .stdout;
}

function liveProcesses() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      const [state, parent, group] = read('stat').split(') ').at(-1)?.split(' ') ?? [];
      return state === 'Z' ? [] : { pid, parent: Number(parent), group, read };
    } catch {
      return [];
    }
  });
}

test('with no browser and no Electron, it says what to install', async () => {
  const options = { env: { PATH: '' }, browserPath: join(scratchFolder(), 'no-browser') };
  expect(await canRender(options)).toBe(false);
  await expect(rendererFor(options).pdf(folderWith({ 'a.html': 'a' }), signal)).rejects.toThrow(
    /No browser was found/,
  );
});

test.skipIf(process.platform === 'win32')('a browser that does not start is named', async () => {
  const browserPath = join(scratchFolder(), 'broken');
  writeFileSync(browserPath, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await expect(
    rendererFor({ browserPath }).pdf(folderWith({ 'a.html': 'a' }), signal),
  ).rejects.toThrow(`Check that ${browserPath} runs.`);
});

describe.each([
  { name: 'an installed browser', found: await findBrowser(process.env), variables: {} },
  {
    name: 'Electron',
    // Elsewhere a browser is found without the PATH, and would be preferred.
    found: process.platform === 'linux' && electron.executable,
    variables: { PATH: '/no-browsers', ELECTRON_OVERRIDE_DIST_PATH: electron.folder },
  },
])('drawing with $name', ({ name, found, variables }) => {
  const env = { ...process.env, ...variables };
  const renderer = rendererFor({ env });

  beforeEach((context) => {
    requireSystemPart(context, found, `${name} is needed`);
    requireSystemPart(context, which.sync('pdftotext', { nothrow: true }), 'install poppler-utils');
  });
  afterAll(closeRenderers);

  test("a page is printed on A4 as real text, with its folder's files and its scripts' work", async () => {
    const page = `<meta charset="windows-1252"><link rel="stylesheet" href="../look.css">
      <h1>Caf\xe9 \x80 5</h1><p style="font-family: sans-serif">a</p><i style="font-family: Nonesuch">b</i>
      <img src="/my logo.png" loading="lazy"><p id="total"></p>
      <script type="module">
        const rows = (await (await fetch('rows.csv')).text()).split(',').map(Number);
        setTimeout(() => (total.textContent = 'Total ' + (rows[0] + rows[1])), 50);
      </script>`;
    const source = folderWith({
      'pages/flyer #1.html': Buffer.from(page, 'latin1'),
      'pages/rows.csv': '40,2',
      'look.css': 'h1::after { content: " → office" }',
      'my logo.png': redSquare(),
    });
    const pdf = await renderer.pdf(source, signal);
    expect(pdf.problems).toEqual([]);
    expect(await poppler('pdftotext', pdf)).toMatch(/Café € 5 → office[^]*Total 42/);
    expect(await poppler('pdfinfo', pdf)).toMatch(/Pages: +1\n[^]*\(A4\)/);
    if (process.platform === 'linux') {
      expect((await poppler('pdffonts', pdf)).match(/(?<=\+)\S+/g)?.sort()).toEqual([
        'Inter-Bold',
        'Inter-Italic',
        'Inter-Regular',
      ]);
    }
  });

  test('a CSS page size sets the size and the pages of a picture', async () => {
    const text = `<style>@page { size: 600px 400px; margin: 0 } body { margin: 0 } div { height: 400px }</style>
      <div style="background: red"></div><div style="background: blue"></div>`;
    const source = {
      ...folderWith({ other: '' }),
      path: 'a.html',
      content: { type: 'html', text },
    } as const;
    const second = await renderer.png(source, { page: 2 }, signal);
    expect(second.pages).toBe(2);
    expect((await picture(second)).size).toEqual([600, 400]);
    expect((await picture(second)).at(599, 399)).toEqual(BLUE);
    const all = await picture(await renderer.png(source, { width: 300 }, signal));
    expect([all.size, all.at(5, 5), all.at(5, 395)]).toEqual([[300, 400], RED, BLUE]);
    await expect(renderer.png(source, { page: 3 }, signal)).rejects.toThrow('it ends at page 2');
  });

  test('without one, a picture is of screenfuls, and is bounded', async () => {
    const source = folderWith({
      'a.html': `<body style="margin: 0"><div style="height: 100vh; background: red"></div>
        <div style="height: 20000px; background: blue"></div>`,
    });
    const second = await renderer.png(source, { page: 2 }, signal);
    expect(second.pages).toBe(26);
    const { size, at } = await picture(second);
    expect([size, at(0, 0), at(1279, 799)]).toEqual([[1280, 800], BLUE, BLUE]);
    await expect(renderer.png(source, {}, signal)).rejects.toMatchObject({
      code: 'picture-too-large',
    });
  });

  test('an SVG becomes one page or picture of its own size', async () => {
    const source = folderWith({
      'a.svg': `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2000 1000">
        <image href="logo.png" x="1500" y="500" width="500" height="500"/><text y="50">Hello</text></svg>`,
      'logo.png': redSquare(),
    });
    const pdf = await renderer.pdf(source, signal);
    expect(await poppler('pdfinfo', pdf)).toMatch(/Pages: +1\n[^]*1500 x 750 pts/);
    const { size, at } = await picture(await renderer.png(source, { width: 500 }, signal));
    expect([size, at(490, 240), at(200, 200)]).toEqual([[500, 250], RED, [0, 0, 0, 0]]);
  });

  test('a file that cannot be drawn is refused with the cause', async () => {
    const { folder } = folderWith({
      'broken.svg': '<svg xmlns="http://www.w3.org/2000/svg">\n<text>A & B</text></svg>',
      'plain.svg': '<svg><rect/></svg>',
    });
    const pdfOf = (path: string) => renderer.pdf({ folder, path }, signal);
    await expect(pdfOf('broken.svg')).rejects.toThrow(/SVG is not valid.*line 2/);
    await expect(pdfOf('plain.svg')).rejects.toThrow(/xmlns/);
    await expect(pdfOf('gone.html')).rejects.toMatchObject({ code: 'no-such-file' });
    await expect(pdfOf('../a.html')).rejects.toMatchObject({ code: 'path-outside' });
  });

  test('what failed to load and what a script threw are listed', async () => {
    const source = folderWith({ 'a.html': '<img src="gone.png">\n<script>nope()</script>' });
    expect((await renderer.pdf(source, signal)).problems.sort()).toEqual([
      'Script error in a.html, line 2: ReferenceError: nope is not defined',
      'gone.png was not loaded: there is no such file.',
    ]);
  });

  test('a page reaches no address and no file outside its folder', async () => {
    const site = await localSite('127.0.0.1', { '/': 'Reached' });
    const udp = createSocket('udp4');
    const packets: unknown[] = [];
    await once(
      udp.on('message', (packet) => packets.push(packet)).bind(0, '127.0.0.1'),
      'listening',
    );
    onTestFinished(() => void udp.close());
    const source = folderWith({ 'a.html': '' });
    const outside = join(source.folder, '..', 'outside.txt');
    const outsideUrl = pathToFileURL(outside).href;
    writeFileSync(outside, 'PLANTED');
    symlinkSync(outside, join(source.folder, 'link.txt'));
    const text = `<p>Still here</p>
      <link rel="preconnect" href="${site.url}"><link rel="prefetch" href="${site.url}">
      <link rel="dns-prefetch" href="http://localhost:${site.port}">
      <img src="${site.url}/a.png"><iframe src="${site.url}"></iframe>
      <iframe src="${outsideUrl}"></iframe><iframe src="link.txt"></iframe>
      <form action="${site.url}"></form><iframe id="blank"></iframe>
      <script>
        const show = (text) => document.body.append(text);
        for (const url of ['${site.url}', '${outsideUrl}', 'link.txt', '../outside.txt', '..%2Foutside.txt'])
          fetch(url).then((reply) => reply.text()).then(show, () => {});
        const tries = [
          () => new WebSocket('ws://127.0.0.1:${site.port}'),
          () => navigator.sendBeacon('${site.url}'),
          () => new Worker(URL.createObjectURL(new Blob(['fetch("${site.url}").catch(() => {})']))),
          () => open('${site.url}'),
          () => alert('Wait'),
          () => document.forms[0].submit(),
          () => {
            const urls = ['stun:127.0.0.1:${udp.address().port}', 'turn:127.0.0.1:${site.port}?transport=tcp'];
            const Peer = window.RTCPeerConnection ?? blank.contentWindow.RTCPeerConnection;
            const peer = new Peer({ iceServers: [{ urls, username: 'a', credential: 'b' }] });
            peer.createDataChannel('a');
            peer.setLocalDescription();
          },
        ];
        for (const attempt of tries) try { attempt(); } catch {}
        setTimeout(() => (location = '${site.url}'), 200);
        setTimeout(() => (location = 'about:blank'), 300);
        setTimeout(() => show('Tried all'), 600);
      </script>`;
    const pdf = await renderer.pdf({ ...source, content: { type: 'html', text } }, signal);
    const printed = await poppler('pdftotext', pdf);
    expect(printed).toMatch(/Still here[^]*Tried all/);
    expect(printed).not.toMatch(/PLANTED|Reached/);
    expect([site.connections.length, packets.length]).toEqual([0, 0]);
    expect(pdf.problems).toEqual(
      expect.arrayContaining([
        `${site.url}/a.png was not loaded: a page can load only the files of its folder.`,
        'link.txt was not loaded: it leads outside the folder.',
      ]),
    );
  });

  test('a page finds nothing that an earlier one stored', async () => {
    const source = folderWith({
      'a.html': `<script>document.write('Found ' + localStorage.length); localStorage.a = 1</script>`,
    });
    await renderer.pdf(source, signal);
    expect(await poppler('pdftotext', await renderer.pdf(source, signal))).toContain('Found 0');
  });

  test('a page that loops or eats memory costs one error, and the next is drawn', async () => {
    const page = (script: string) => folderWith({ 'a.html': `Fine<script>${script}</script>` });
    await expect(rendererFor({ env, seconds: 2 }).pdf(page('for (;;);'), signal)).rejects.toThrow(
      /took more than 2 seconds.*script that never ends/,
    );
    const greedy =
      'const all = []; for (let n = 0; n < 40; n++) all.push(new Uint8Array(1e8).fill(1)); for (;;);';
    await expect(rendererFor({ env, seconds: 50 }).pdf(page(greedy), signal)).rejects.toMatchObject(
      { code: 'memory-limit' },
    );
    expect(await poppler('pdftotext', await renderer.pdf(page(''), signal))).toContain('Fine');
  });

  describe.runIf(existsSync('/proc/self'))('its processes', () => {
    /** Resolves once the parent's render process has started processes of its own. */
    async function parentThatDraws(html: string) {
      const module = new URL('../../../src-main/capabilities/render/index.ts', import.meta.url);
      const program = `const { rendererFor } = await import(${JSON.stringify(module)});
        const source = ${JSON.stringify(folderWith({ 'a.html': html }))};
        await rendererFor().pdf(source, new AbortController().signal);
        for await (const _ of process.stdin);`;
      const temporary = scratchFolder();
      const parent = spawn(process.execPath, ['--input-type=module', '-e', program], {
        env: { ...env, TMPDIR: temporary, OPENAI_API_KEY: 'dummy-key' },
        stdio: ['pipe', 'inherit', 'inherit'],
      });
      onTestFinished(() => void parent.kill('SIGKILL'));
      const child = () => liveProcesses().find((each) => each.parent === parent.pid);
      const { pid, read } = await vi.waitUntil(child, { timeout: 25_000 });
      const count = () => liveProcesses().filter(({ group }) => group === pid).length;
      await expect.poll(count, { timeout: 25_000, interval: 200 }).toBeGreaterThan(4);
      return { parent, temporary, count, environment: read('environ') };
    }

    test('let a finished command exit, and leave no profile', async () => {
      const { parent, temporary, count } = await parentThatDraws('Fine');
      parent.stdin.end();
      expect(await once(parent, 'exit')).toEqual([0, null]);
      await expect.poll(count, { timeout: 10_000 }).toBe(0);
      expect(readdirSync(temporary)).toEqual([]);
    });

    test('hold no secret, and end with a killed parent', async () => {
      const { parent, count, environment } = await parentThatDraws('<script>for (;;);</script>');
      expect(environment).not.toContain('dummy-key');
      parent.kill('SIGKILL');
      await expect.poll(count, { timeout: 20_000 }).toBe(0);
    });
  });
});
