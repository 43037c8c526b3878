export interface Brand {
  brand: string;
  maker: string;
}

export const BRAND_MAX_LENGTH = 40;

/** The intelligence brands that the bench ranks. An owner may type any other. */
export const BRANDS: readonly Brand[] = [
  { brand: 'Fable', maker: 'Anthropic' },
  { brand: 'Astra', maker: 'OpenAI' },
  { brand: 'Sol', maker: 'OpenAI' },
  { brand: 'Luna', maker: 'OpenAI' },
  { brand: 'Muse', maker: 'Meta' },
  { brand: 'Grok', maker: 'xAI' },
  { brand: 'Gemini', maker: 'Google' },
];

/** Matches whole words of the id, so `solar-pro` is not Sol. */
export function suggestBrand(modelId: string | undefined): Brand | undefined {
  const words: readonly string[] = modelId?.toLowerCase().match(/[a-z]+/g) ?? [];
  return BRANDS.find(({ brand }) => words.includes(brand.toLowerCase()));
}

export function makerOf(typedBrand: string): string | undefined {
  const typed = typedBrand.trim().toLowerCase();
  return BRANDS.find(({ brand }) => brand.toLowerCase() === typed)?.maker;
}
