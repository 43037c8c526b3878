// Turns a document's markup into text that keeps its headings, lists and tables.
import { DOMParser } from 'linkedom';

/** The little of the DOM that is used here. */
export interface MarkupNode {
  readonly nodeType: number;
  readonly nodeName: string;
  readonly textContent: string | null;
  readonly childNodes: readonly MarkupNode[];
  getAttribute(name: string): string | null;
}

/** Gives an element's text. `inner` is that of its children. */
type Rule = (inner: () => string, element: MarkupNode) => string;

/** By tag. An element with no rule is the text of its children. */
export type Rules = Partial<Record<string, Rule>>;

const TEXT_NODE = 3;

const oneLine = (text: string): string => text.trim().replace(/\s*\n\s*/g, ' / ');

export const skip: Rule = () => '';
export const paragraph: Rule = (inner) => `${inner()}\n`;
export const table: Rule = (inner) => `\n${inner()}\n`;
export const row: Rule = (inner) => `|${inner()}\n`;
export const cell: Rule = (inner) => ` ${oneLine(inner())} |`;
export const picture = (description: string | null): string =>
  description ? `[picture: ${description}]` : '[picture]';

export function heading(level: number, text: string): string {
  return `\n${'#'.repeat(Math.min(level, 6))} ${oneLine(text)}\n`;
}

export function listItem(mark: string, text: string): string {
  return `${mark} ${text.trim().replace(/\n+/g, '\n  ')}\n`;
}

export function link(text: string, address: string | null): string {
  return address && /^(https?|mailto):/.test(address) && address !== text
    ? `${text} [${address}]`
    : text;
}

export function parseXml(xml: string): MarkupNode {
  return new DOMParser().parseFromString(xml, 'text/xml') as unknown as MarkupNode;
}

/** Every element of that name under `node`, in order. */
export function elements(node: MarkupNode, name: string): MarkupNode[] {
  return node.childNodes.flatMap((child) =>
    child.nodeName === name ? [child] : elements(child, name),
  );
}

export function textUnder(node: MarkupNode, rules: Rules): string {
  if (node.nodeType === TEXT_NODE) return node.textContent ?? '';
  const inner = (): string => node.childNodes.map((child) => textUnder(child, rules)).join('');
  const rule = Object.hasOwn(rules, node.nodeName) ? rules[node.nodeName] : undefined;
  return rule ? rule(inner, node) : inner();
}

export function outline(node: MarkupNode, rules: Rules): string {
  return textUnder(node, rules)
    .replace(/\n\s*\n/g, '\n\n')
    .trim();
}
