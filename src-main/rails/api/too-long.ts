// Servers share no code for a prompt that is too long, so it goes by their words.
import type { JsonObject } from '../../../src-shared/json.ts';

const TOO_LONG =
  /(prompt|input) is too long|context.(length|window|size|limit)|too many (input )?tokens|request.too.large|input token count|maximum (prompt|model) length|reduce the length of the messages/i;

const NAMED_WINDOWS = [
  // OpenAI, OpenRouter, vLLM and xAI.
  /maximum (?:context|prompt|model) length (?:is|of) (\d+)/i,
  // Anthropic and Mistral.
  /(?:>|model with) (\d+) maximum/,
  // Gemini.
  /number of tokens allowed \(?(\d+)/i,
  // LM Studio and llama.cpp.
  /(?:context length of only |context size \(|n_ctx: )(\d+)/i,
  // OpenAI and Groq, for an account whose tokens a minute are fewer than one prompt's.
  /\(TPM\): Limit (\d+)/,
];

export function saysTooLong(words: string): boolean {
  return TOO_LONG.test(words);
}

/** The most tokens that the model takes in, if the refusal names that. */
export function windowIn(message: string, { n_ctx: stated }: JsonObject): number | undefined {
  const named = NAMED_WINDOWS.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  return Number(stated ?? named) || undefined;
}
