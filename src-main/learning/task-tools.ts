// The task agent's dispatcher. It is handed a shelf that can only be read, so it cannot write.
import { messageOf } from '../../src-shared/failure.ts';
import { clip, plural } from '../../src-shared/format.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { type Rule, type RuleToolset, type RuleView, workName } from '../../src-shared/learning.ts';
import { INDEX_INTRODUCTION, PROVISIONAL_HEADING, TASK_TOOL_SPECS } from './prompts/task.ts';
import { DEFAULT_SCOPE, isScope } from './scopes.ts';
import { rateOf } from './trial.ts';

const LIMIT = { least: 1, usual: 10, most: 50 };
const SNIPPET_LENGTH = 240;
const RULE_HEADING = /^### (r-[0-9a-f]{10})$/gm;

export interface RuleShelf {
  /** Oldest first. */
  live(): Rule[];
  view(id: string): RuleView | undefined;
}

export function isHarnessTool(name: string): boolean {
  return name.startsWith('harness_');
}

/** The rules whose text is in this result of a tool. */
export function rulesShownBy(name: string, { content, rules }: JsonObject): string[] {
  if (name === 'harness_rules_read' && typeof content === 'string')
    return [...content.matchAll(RULE_HEADING)].flatMap(([, id]) => id ?? []);
  if (name === 'harness_rules_search' && Array.isArray(rules))
    return rules.filter(isObject).map(({ id }) => String(id));
  return [];
}

function pathOf(scope: string): string {
  return `rules/${scope}.md`;
}

function requireText(value: unknown, name: string): string {
  if (typeof value === 'string' && value.trim() !== '') return value;
  throw new Error(`${name} is required, as text`);
}

function list(shelf: RuleShelf): JsonObject {
  const scopes = [...Map.groupBy(shelf.live(), (rule) => rule.scope)]
    .sort(
      ([a], [b]) => Number(b === DEFAULT_SCOPE) - Number(a === DEFAULT_SCOPE) || a.localeCompare(b),
    )
    .map(([scope, rules]) => ({
      scope,
      path: pathOf(scope),
      description: clip(
        `Learned from ${[...new Set(rules.map((rule) => workName(rule.work_kind)))].join(', ')}.`,
        160,
      ),
      active: rules.filter(({ status }) => status === 'active').length,
      provisional: rules.filter(({ status }) => status === 'candidate').length,
    }));
  const lines = scopes.map(
    ({ scope, description, active, provisional }) =>
      `- ${scope}: ${description} ${active} active, ${provisional} provisional.`,
  );
  const content = [
    INDEX_INTRODUCTION,
    '## Scopes',
    lines.join('\n') || 'There are no rules yet.',
  ].join('\n\n');
  return { path: 'rules.md', content, scopes };
}

function entryOf(
  shelf: RuleShelf,
  { id, rule, rationale, created_at, source_notice_id, status }: Rule,
): string {
  const trial = status === 'candidate' && shelf.view(id)?.trial;
  const progress = trial ? ` Tried in ${trial.runs} of ${plural(trial.needed, 'run')}.` : '';
  return `### ${id}\nRule: ${rule}\nWhy: ${rationale}\nAdded ${created_at.slice(0, 10)}, from ${source_notice_id}.${progress}`;
}

function read(shelf: RuleShelf, args: JsonObject): JsonObject {
  const scope = args.scope ?? DEFAULT_SCOPE;
  if (typeof scope !== 'string' || !isScope(scope))
    throw new Error(
      'scope must be a name that harness_rules_list gives, such as "global", and never a path',
    );
  const rules = shelf.live().filter((rule) => rule.scope === scope);
  const section = (heading: string, status: Rule['status']): string[] => {
    const entries = rules
      .filter((rule) => rule.status === status)
      .map((rule) => entryOf(shelf, rule));
    return entries.length > 0 ? [heading, ...entries] : [];
  };
  const content = [
    ...section('## Active', 'active'),
    ...section(PROVISIONAL_HEADING, 'candidate'),
  ].join('\n\n');
  return { scope, path: pathOf(scope), content };
}

function tokensOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[a-z0-9_]{2,}/g));
}

function clampedLimit(given: unknown): number {
  const asked =
    typeof given === 'number' || typeof given === 'string' ? Math.trunc(Number(given)) : NaN;
  return Number.isNaN(asked) ? LIMIT.usual : Math.min(LIMIT.most, Math.max(LIMIT.least, asked));
}

function search(shelf: RuleShelf, args: JsonObject): JsonObject {
  const wanted = [...tokensOf(requireText(args.query, 'query').slice(0, 2000))];
  const hits = shelf.live().map(({ id, scope, status, rule, rationale, metric, tags }) => {
    const tagged = tokensOf(tags.join(' '));
    const written = tokensOf(`${rule} ${rationale} ${metric ?? ''}`);
    const points = wanted.reduce(
      (sum, token) => sum + (tagged.has(token) ? 2 : Number(written.has(token))),
      0,
    );
    const snippet = clip(rule, SNIPPET_LENGTH);
    return {
      id,
      scope,
      status,
      provisional: status === 'candidate',
      snippet,
      score: points / wanted.length,
    };
  });
  const best = hits
    .filter(({ score }) => score > 0)
    .reverse()
    .sort((a, b) => b.score - a.score);
  return { rules: best.slice(0, clampedLimit(args.limit)) };
}

function statusOf(shelf: RuleShelf, args: JsonObject): JsonObject {
  const wanted = requireText(args.rule_id, 'rule_id');
  const view = shelf.view(wanted);
  if (!view || view.switched_off) throw new Error(`unknown rule '${clip(wanted, 64)}'`);
  const { id, scope, status, applicability, baseline, verdict, trial } = view;
  const readers = verdict?.readers ?? trial;
  return {
    rule: { id, scope, status, provisional: status === 'candidate', applicability },
    lifecycle: {
      status,
      baseline_rate: rateOf(baseline),
      trial_rate: readers?.runs ? rateOf(readers) : null,
      sessions_observed: readers?.runs ?? 0,
      sessions_needed: verdict?.readers.runs ?? trial?.needed,
      replay_attempts: 0,
      verdict: verdict?.reason ?? null,
    },
  };
}

const HANDLERS = new Map([
  ['harness_rules_list', list],
  ['harness_rules_read', read],
  ['harness_rules_search', search],
  ['harness_rule_status', statusOf],
]);

export function taskToolset(shelf: RuleShelf): RuleToolset {
  return {
    specs: () => structuredClone([...TASK_TOOL_SPECS]),
    call(name, args) {
      try {
        const handler = HANDLERS.get(name);
        if (!handler) return { ok: false, error: `unsupported capability '${clip(name, 128)}'` };
        const given = args ?? {};
        if (!isObject(given)) return { ok: false, error: 'the arguments must be an object' };
        return { ok: true, ...handler(shelf, given) };
      } catch (error) {
        return { ok: false, error: messageOf(error) };
      }
    },
  };
}
