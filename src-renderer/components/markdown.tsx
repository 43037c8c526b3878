import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { ExternalLink } from './external-link.tsx';
import { StrangerText } from './stranger-text.tsx';

// Parsing is recursive and worse than linear, so very long or deeply nested text stays plain.
const LONGEST_PARSED = 20_000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){20}|[[*_~]{100}/m;

const Title: Components['h1'] = ({ children }) => (
  <p className="markdown-title" dir="auto">
    {children}
  </p>
);

const components: Components = {
  a: ({ href, children }) => <ExternalLink href={href ?? ''}>{children}</ExternalLink>,
  img: ({ src, alt }) => <ExternalLink href={src ?? ''}>Image: {alt || 'untitled'}</ExternalLink>,
  p: ({ children }) => <p dir="auto">{children}</p>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Title])),
};

/** Anyone's Markdown: HTML shows as text, an image is only a link, and nothing is fetched. */
export function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > LONGEST_PARSED || DEEP_NESTING.test(text)) return <StrangerText text={text} />;
  return (
    <div className="stranger markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
