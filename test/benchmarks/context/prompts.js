/** A scripted model has no tokenizer, so this is the usual rule of thumb. */
const CHARACTERS_PER_TOKEN = 4;

export function isStep({ messages }) {
  const { input } = JSON.parse(messages[0].content[0].text);
  return input?.task === 'step' || input?.kind === 'step';
}

/** A request in the order in which vendors cache it. */
export function promptText({ tools, system, messages }) {
  const blocks = messages.flatMap(({ content }) => content);
  return [JSON.stringify(tools), system, ...blocks.map((block) => JSON.stringify(block))].join(
    '\n',
  );
}

export const tokensOf = (text) => Math.ceil(text.length / CHARACTERS_PER_TOKEN);

function sharedLength(before, after) {
  let length = 0;
  while (length < before.length && before[length] === after[length]) length += 1;
  return length;
}

/** The share of all the text that is not an exact prefix of the prompt before it. */
export function newTextPercent(prompts) {
  const sum = (counts) => counts.reduce((total, count) => total + count, 0);
  const repeated = prompts.map((text, index) => sharedLength(prompts[index - 1] ?? '', text));
  return 100 * (1 - sum(repeated) / sum(prompts.map(({ length }) => length)));
}
