const STOP_WORDS = new Set(
  `a an and any are as at be but by can do for from has have i if in into is it its me my of on or our
   so that the their them then there they this to was we when which will with you your`.split(
    /\s+/,
  ),
);

export function wordList(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu) ?? []
  );
}

export function meaningfulWords(text: string): Set<string> {
  return new Set(wordList(text).filter((word) => !STOP_WORDS.has(word)));
}

export function countShared(some: Iterable<string>, others: Iterable<string>): number {
  const known = new Set(others);
  return [...new Set(some)].filter((each) => known.has(each)).length;
}
