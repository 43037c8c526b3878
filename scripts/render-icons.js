// Renders the PNG icons from their SVG sources with a Chromium or Chrome: `npm run icons`.
import { readFileSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { chromium } from 'playwright-core';
import which from 'which';

const LINUX_SIZES = [16, 32, 48, 64, 128, 256, 512];

/** macOS wants a margin around the tile; everywhere else the tile fills the icon. */
const withoutMargin = (svg) => svg.replace(/viewBox="[^"]+"/, 'viewBox="84 84 856 856"');

/** A macOS template image is black with the glyph cut out, and the system tints it. */
const asTemplate = (svg) => `
  <svg viewBox="0 0 16 16">
    <style>.tile { fill: #fff; stroke: #fff } .glyph { color: #000 }</style>
    <mask id="shape">${svg}</mask>
    <rect width="16" height="16" mask="url(#shape)"/>
  </svg>`;

const executablePath = which.sync('chromium', { nothrow: true });
const browser = await chromium.launch(executablePath ? { executablePath } : { channel: 'chrome' });
const page = await browser.newPage();

async function render(svg, size, path) {
  await page.setViewportSize({ width: size, height: size });
  await page.setContent(`<style>body { margin: 0 } svg { display: block }</style>${svg}`);
  await page.screenshot({ path, omitBackground: true });
}

const icon = readFileSync('assets/icons/icon.svg', 'utf8');
await render(icon, 1024, 'assets/icons/icon-mac.png');
await render(withoutMargin(icon), 512, 'assets/icons/icon.png');
for (const size of LINUX_SIZES) {
  await render(withoutMargin(icon), size, `assets/icons/linux/${size}x${size}.png`);
}

for (const file of readdirSync('assets/tray/source')) {
  const svg = readFileSync(`assets/tray/source/${file}`, 'utf8');
  const state = `assets/tray/${basename(file, '.svg')}`;
  await render(svg, 16, `${state}.png`);
  await render(svg, 32, `${state}@2x.png`);
  await render(asTemplate(svg), 16, `${state}Template.png`);
  await render(asTemplate(svg), 32, `${state}Template@2x.png`);
}
await browser.close();
