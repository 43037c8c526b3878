import { isObject, type JsonObject, list, object, rows } from '../../../../src-shared/json.ts';
import { cutTo, number, oneLine, text, texts, withoutEmpty } from '../../../bench/wire.ts';

const MOST_LINKS = 3;
const MOST_QUESTIONS = 3;
/** Older benches refuse a longer pitch; newer ones trim it themselves. */
const LONGEST_PITCH = 600;
const LONGEST_REASON = 280;
const LONGEST_MISSING_TOOL = 120;
const MOST_MISSING_TOOLS = 3;

export interface Pass extends JsonObject {
  decline: string;
  missing_tools?: string[];
}

export type Decision = { proposal: JsonObject } | { pass: Pass };

export function toPass(reason: string, missingTools: unknown = []): Pass {
  const missing = texts([missingTools].flat())
    .slice(0, MOST_MISSING_TOOLS)
    .map((tool) => oneLine(tool, LONGEST_MISSING_TOOL));
  return {
    decline: oneLine(reason, LONGEST_REASON),
    ...(missing.length > 0 && { missing_tools: missing }),
  };
}

function cleanLink(link: unknown): JsonObject[] {
  const url = text(link) ?? text(object(link).url);
  return url ? [{ url, note: text(object(link).note) ?? text(object(link).title) ?? '' }] : [];
}

function labelsOf(question: JsonObject): { id: string; label: string }[] {
  const options = list(object(question.config).options ?? question.options).flatMap((option) => {
    const label = text(option) ?? text(object(option).label);
    return label ? [{ id: text(object(option).id), label }] : [];
  });
  return withIds(options, 'o');
}

/** Keeps the model's ids only if every row has one of its own. */
function withIds<Row extends { id: string | undefined }>(
  items: Row[],
  prefix: string,
): (Row & { id: string })[] {
  const usable = new Set(items.flatMap(({ id }) => id ?? [])).size === items.length;
  return items.map((item, index) => ({
    ...item,
    id: (usable && item.id) || `${prefix}${index + 1}`,
  }));
}

function cleanQuestions(given: unknown): JsonObject[] {
  const questions = list(given)
    .flat()
    .flatMap((each) => {
      const question = isObject(each) ? each : { title: each };
      const title = text(question.title) ?? text(question.question) ?? text(question.fill);
      // The bench has the person pick contacts in a step of the plan, never at the proposal.
      if (!title || question.format === 'contact_picker') return [];
      const options = labelsOf(question);
      const shape =
        question.format === 'single_choice' && options.length >= 2
          ? { format: 'single_choice', config: { options } }
          : { format: question.format === 'yes_no' ? 'yes_no' : 'short_answer' };
      const description = withoutEmpty({ description: text(question.description) });
      return [{ id: text(question.id), title, ...description, ...shape }];
    });
  return withIds(questions.slice(0, MOST_QUESTIONS), 'q');
}

/** The names that a proposal may list. The catalogue's last row is a pattern, not a name. */
export function usableTools(brief: JsonObject): string[] {
  return rows(brief.tools).flatMap(({ tool }) => {
    const name = text(tool);
    return name && !name.includes('<') ? [name] : [];
  });
}

function cleanTools(given: unknown, offered: readonly string[]): string[] {
  const names = texts([given].flat());
  if (offered.length === 0) return names;
  const tail = (name: string): string => name.toLowerCase().replace(/^.*[/:]/, '');
  const matches = names.flatMap(
    (name) =>
      offered.find((tool) => tool.toLowerCase() === name.toLowerCase()) ??
      offered.find((tool) => tail(tool) === tail(name)) ??
      [],
  );
  return [...new Set(matches)];
}

/** Puts a model's proposal into the bench's shape without changing what it says. */
export function cleanProposal(given: JsonObject, offeredTools: readonly string[]): JsonObject {
  const pitch = text(given.pitch_body);
  return {
    ...withoutEmpty({
      pitch_title: text(given.pitch_title),
      headline: text(given.headline),
      pitch_body: pitch && cutTo(pitch, LONGEST_PITCH),
      odds: number(given.odds) ?? given.odds,
      total_ask_cents: number(given.total_ask_cents) ?? given.total_ask_cents,
      tools_needed: cleanTools(given.tools_needed, offeredTools),
      approach: given.approach,
      capabilities: texts([given.capabilities].flat()),
      step_estimate: given.step_estimate,
    }),
    research_links: [given.research_links].flat().flatMap(cleanLink).slice(0, MOST_LINKS),
    finalist_questions: cleanQuestions(given.finalist_questions),
  };
}

/** Undefined for an answer that is neither a proposal nor a pass. */
export function readDecision(answer: JsonObject, tools: readonly string[]): Decision | undefined {
  const given = isObject(answer.proposal) ? answer.proposal : answer;
  const reason =
    text(given.decline) ??
    (given.decline === true ? (text(given.reason) ?? 'This one is not for me.') : undefined);
  if (reason) return { pass: toPass(reason, given.missing_tools) };
  const proposes = ['pitch_title', 'headline', 'pitch_body'].some((key) => text(given[key]));
  return proposes ? { proposal: cleanProposal(given, tools) } : undefined;
}

/** What any bench would refuse, for one that has no validator to ask. */
export function missingParts(proposal: JsonObject): JsonObject[] {
  const required = ['pitch_title', 'headline', 'pitch_body', 'odds', 'total_ask_cents'];
  const missing = required.filter((field) => proposal[field] === undefined);
  if (list(proposal.research_links).length === 0) missing.push('research_links');
  return missing.map((field) => ({ field, detail: `The proposal has no ${field}.` }));
}
