// These functions are sent to a page as text and run there, so each must stand alone.

/** The little of the DOM that is used here. */
export interface PageElement {
  tagName: string;
  innerText?: string;
  textContent: string | null;
  type?: string;
  value?: unknown;
  checked?: boolean;
  disabled?: boolean;
  labels?: ArrayLike<PageElement> | null;
  options?: Iterable<{ label: string }>;
  shadowRoot: PageRoot | null;
  matches(selector: string): boolean;
  getAttribute(name: string): string | null;
  querySelector(selector: string): PageElement | null;
  checkVisibility(options: { visibilityProperty: boolean }): boolean;
  getBoundingClientRect(): { width: number; height: number };
}

interface PageRoot {
  textContent: string | null;
  querySelectorAll(selector: string): Iterable<PageElement>;
}

declare const document: PageRoot & { body: PageElement | null };

export interface ElementFacts {
  tag: string;
  label: string;
  type?: string;
  value?: string;
  checked?: boolean;
  disabled?: boolean;
  options?: string[];
}

export function visibleText(): string {
  return document.body?.innerText ?? '';
}

export function visibleControls(): PageElement[] {
  const selector =
    'a[href],a[onclick],button,input,textarea,select,summary,[contenteditable=true],[role=button],' +
    '[role=link],[role=checkbox],[role=radio],[role=tab],[role=option],[role=menuitem]';
  const found: PageElement[] = [];
  const roots: PageRoot[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (!element.matches(selector)) continue;
      const { width, height } = element.getBoundingClientRect();
      if (width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true }))
        found.push(element);
    }
  }
  return found;
}

export function describeControls(elements: PageElement[]): ElementFacts[] {
  return elements.map((element) => {
    const tag = element.tagName.toLowerCase();
    const type = tag === 'input' ? element.type : undefined;
    const value = typeof element.value === 'string' ? element.value : '';
    const isButton = type === 'submit' || type === 'button' || type === 'reset';
    const isToggle = type === 'checkbox' || type === 'radio';
    const isField = ['input', 'textarea', 'select'].includes(tag) && !isButton && !isToggle;
    const label = [
      element.getAttribute('aria-label'),
      element.labels?.[0]?.innerText,
      isButton ? value : '',
      isField ? '' : element.innerText,
      element.getAttribute('placeholder'),
      element.getAttribute('title'),
      element.querySelector('img[alt]')?.getAttribute('alt'),
      element.getAttribute('name'),
    ].find((text) => text?.trim());

    const facts: ElementFacts = { tag, label: (label ?? '').trim().replace(/\s+/g, ' ') };
    if (type) facts.type = type;
    if (isField && value) facts.value = type === 'password' ? '(filled in)' : value;
    if (isToggle) facts.checked = element.checked;
    if (element.disabled) facts.disabled = true;
    if (tag === 'select') facts.options = [...(element.options ?? [])].map(({ label }) => label);
    return facts;
  });
}

/** All that a screenshot could show in letters. A password field shows only dots. */
export function shownText(): { text: string; fields: string } {
  const text = [document.body?.innerText ?? ''];
  const fields: unknown[] = [];
  const roots: PageRoot[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) {
        roots.push(element.shadowRoot);
        text.push(element.shadowRoot.textContent ?? '');
      }
      if (element.matches('input:not([type=password],[type=hidden]),textarea'))
        fields.push(element.value, element.getAttribute('placeholder'));
    }
  }
  return { text: text.join('\n'), fields: fields.join('\n') };
}
