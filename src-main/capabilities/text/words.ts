/** The distinct words of a text, in any script and in lower case. */
export function wordsOf(text: string): string[] {
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(
    text.toLowerCase().replaceAll('_', ' '),
  );
  return [...new Set([...segments].filter((it) => it.isWordLike).map((it) => it.segment))];
}
