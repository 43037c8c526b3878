// Scripts that run inside a rendered page. What they return is the page's word, and is checked.

/** Runs out of the page's reach, before its scripts. */
export const STAY_ON_PAGE = `
  navigation.addEventListener('navigate', (event) => {
    if (event.destination.sameDocument || window !== top) return;
    event.preventDefault();
    console.error('The page may not go to ' + event.destination.url);
  });
`;

/** Runs before the page's scripts, and counts the short timers, frames and reads they wait for. */
export const PREPARE = `{
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport'])
    delete window[name];
  const pending = new Set();
  const count = (start, cancel) => {
    const [begin, end] = [window[start], window[cancel]];
    window[start] = (callback, delay, ...rest) => {
      if (typeof callback !== 'function' || delay > 2000) return begin(callback, delay, ...rest);
      const run = (...args) => (pending.delete(start + id), callback(...args));
      const id = begin(run, delay, ...rest);
      pending.add(start + id);
      return id;
    };
    window[cancel] = (id) => (pending.delete(start + id), end(id));
    return begin.bind(window);
  };
  const later = count('setTimeout', 'clearTimeout');
  count('requestAnimationFrame', 'cancelAnimationFrame');
  const track = (owner, name, ended = (_, result) => result) => {
    const original = owner[name];
    owner[name] = function (...args) {
      const result = original.apply(this, args);
      const end = ended(this, result);
      pending.add(end);
      const followed = end.finally(() => pending.delete(end));
      return end === result ? followed : result;
    };
  };
  track(window, 'fetch');
  for (const name of ['text', 'json', 'blob', 'arrayBuffer']) track(Response.prototype, name);
  track(XMLHttpRequest.prototype, 'send', (request) =>
    new Promise((end) => (request.readyState === 4 ? end() : request.addEventListener('loadend', end))));
  window[Symbol.for('isBusy')] = () =>
    new Promise((resolve) => later(() => resolve(pending.size > 0), pending.size > 0 ? 20 : 0));
}`;

/** Brings the page to its final look, and says whether its scripts still wait for something. */
export const SETTLE = `(async () => {
  for (const picture of document.querySelectorAll('[loading=lazy]')) picture.loading = 'eager';
  for (const animation of document.getAnimations()) try { animation.finish(); } catch {}
  document.documentElement?.getBoundingClientRect();
  await document.fonts.ready;
  const isBusy = await window[Symbol.for('isBusy')]();
  return isBusy || [...document.images].some((picture) => !picture.complete);
})()`;

export const DECLARES_PAGE_SIZE = `(() => {
  const declares = (parent) => {
    try {
      return [...(parent.cssRules ?? [])].some((rule) =>
        rule instanceof CSSPageRule
          ? !['', 'auto'].includes(rule.style.getPropertyValue('size'))
          : declares(rule.styleSheet ?? rule),
      );
    } catch {
      return false;
    }
  };
  return [...document.styleSheets].some(declares);
})()`;

/** Fixes an SVG at its own size, on a page of that size. Gives that size, or what is wrong. */
export const FIT_SVG = `(() => {
  const svg = document.documentElement;
  const error = document.querySelector('parsererror div');
  if (error) return error.textContent;
  if (!(svg instanceof SVGSVGElement))
    return 'its root must be <svg xmlns="http://www.w3.org/2000/svg">';
  const stated = ({ baseVal }) =>
    baseVal.unitType === SVGLength.SVG_LENGTHTYPE_PERCENTAGE ? 0 : baseVal.value;
  let box = svg.viewBox.baseVal;
  const hasViewBox = box?.width > 0 && box.height > 0;
  if (!hasViewBox) {
    const { x, y, width, height } = svg.getBBox();
    box = { width: Math.max(1, x + width), height: Math.max(1, y + height) };
  }
  let [width, height] = [stated(svg.width), stated(svg.height)];
  width ||= hasViewBox && height ? (height * box.width) / box.height : box.width;
  height ||= hasViewBox ? (width * box.height) / box.width : box.height;
  [width, height] = [width, height].map((edge) => Math.max(1, Math.round(edge)));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    '@page { size: ' + width + 'px ' + height + 'px !important; margin: 0 !important }' +
    ':root { width: ' + width + 'px !important; height: ' + height + 'px !important }',
  );
  document.adoptedStyleSheets = [sheet];
  return { width, height };
})()`;

/** For systems that take no font folder from us: Inter as a web font, and as the default. */
export function webFonts(faces: { weight: number; style: string; url: string }[]): string {
  return `{
    for (const { url, weight, style } of ${JSON.stringify(faces)})
      document.fonts.add(new FontFace('Inter', 'url(' + url + ')', { weight, style }));
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(':where(:root) { font-family: Inter, sans-serif }');
    document.adoptedStyleSheets = [sheet];
  }`;
}
