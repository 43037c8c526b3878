import { callFailureIn } from '../../src-shared/call-endings.ts';
import { codeOf, Failure, messageOf } from '../../src-shared/failure.ts';
import type { Fold, FoldedBlock } from '../../src-shared/events/run.ts';
import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Block } from '../../src-shared/model.ts';
import type { ActiveRun } from './active-run.ts';
import { foldedPath, writeFolded } from './fold-files.ts';
import {
  CHARACTERS_PER_TOKEN,
  foldedBlock,
  foldedOutput,
  sizeOf,
  sizeOfMessage,
  textOf,
} from './folded-blocks.ts';
import { oldestTurns } from './old-turns.ts';
import { picturesOverLimit, picturesUnfitFor } from './pictures.ts';
import { foldedTurnsRemark, foldRemark } from './prompts/fold.ts';
import { REFUSED } from './rail.ts';
import type { Toolset } from './toolset.ts';
import { EXCERPT_CHARACTERS, FOLD_ABOVE_CHARACTERS, type Foldable } from './transcript.ts';

const LARGEST_DEFAULT_BUDGET = 100_000;
const SHARE_OF_WINDOW = 0.7;
const ASSUMED_WINDOW = 131_072;

/** The rest is the least that a reply needs. */
const LARGEST_SHARE_OF_WINDOW = 0.9;

/** The code of a run that is held because its model cannot take in even the task. */
export const WINDOW_TOO_SMALL = 'window_too_small';

/** A fold costs the vendor's cache and the model's thinking, so it makes room for many turns. */
const SHARE_LEFT_BY_A_FOLD = 0.5;

/** Of a default budget, the share that results get even when the rest of the prompt fills it. */
const LEAST_SHARE_FOR_RESULTS = 0.25;

/** Whole turns go only if they free this share of the budget, so that such folds stay few. */
const LEAST_SHARE_FREED_BY_TURNS = 0.1;

/** Enough to recognise a text whose whole is in a file. */
const OPENING_CHARACTERS = 120;

export function defaultContextBudget(windowTokens = ASSUMED_WINDOW): number {
  return Math.min(LARGEST_DEFAULT_BUDGET, Math.floor(windowTokens * SHARE_OF_WINDOW));
}

/** By block, how many characters of its text stay. Undefined takes only its pictures. */
type Plan = Map<Foldable, number | undefined>;

function onlyPictures(blocks: readonly Foldable[]): Plan {
  return new Map(blocks.map((each) => [each, undefined]));
}

/** Keeps the prompts of one wake within the budget, and within what the rail takes, by folding. */
export class ContextBudget {
  readonly #run: ActiveRun;
  readonly #tools: Toolset;
  /** The system text and the tools. */
  readonly #fixedCharacters: number;
  readonly #toFiles: boolean;
  /** In tokens, if the owner, the price list or a refusal has named it. */
  #window: number | undefined;
  /** Tokens, once the vendor has refused a prompt as too long. */
  #ceiling = Infinity;

  static async of(run: ActiveRun, tools: Toolset, fixedCharacters: number): Promise<ContextBudget> {
    const { settings, rail } = run.deps;
    const budget = new ContextBudget(run, tools, fixedCharacters);
    if (settings.contextBudget === undefined)
      budget.#window = settings.contextWindow ?? (await rail.contextWindow?.());
    return budget;
  }

  private constructor(run: ActiveRun, tools: Toolset, fixedCharacters: number) {
    this.#run = run;
    this.#tools = tools;
    this.#fixedCharacters = fixedCharacters;
    this.#toFiles = tools.find('files.read') !== undefined;
  }

  /** The events that open a wake, with their oldest results folded if they would crowd it. */
  async fitEvents(events: JournalEvent[]): Promise<JournalEvent[]> {
    const room = this.#budget() * SHARE_LEFT_BY_A_FOLD * CHARACTERS_PER_TOKEN;
    let size = events.reduce((sum, { payload }) => sum + JSON.stringify(payload).length, 0);
    const fitted = [...events];
    for (const [index, event] of events.entries()) {
      if (size <= room) break;
      if (event.kind !== 'tool.result' || event.payload.kept_whole) continue;
      const text = JSON.stringify(event.payload.output);
      if (text.length <= FOLD_ABOVE_CHARACTERS) continue;
      const file = this.#toFiles ? await writeFolded(this.#run, text) : undefined;
      const output = foldedOutput(event.payload.output, this.#excerpt, file);
      size -= text.length - JSON.stringify(output).length;
      fitted[index] = { ...event, payload: { ...event.payload, output } };
    }
    return fitted;
  }

  /** Folds what must go. Returns a report if the prompt is still over a budget that the owner set. */
  async fit(): Promise<JsonObject | undefined> {
    const { wake, deps } = this.#run;
    const { transcript } = wake;
    // Ollama cuts a prompt that is too long without a word, so no refusal would come.
    const stated = deps.settings.contextWindow;
    if (stated && this.#taskTokens() > stated)
      throw this.#windowTooSmall(`model.context_window_tokens is ${stated}.`);
    // Thinking goes back only to the model that wrote it.
    if (transcript.thinkingCharacters > 0 && wake.lastReply?.fallback !== this.#run.fallback?.id)
      await this.#fold('other-model', new Map());
    const unfit = picturesUnfitFor(deps.rail, transcript);
    if (unfit.length > 0) await this.#fold('no-pictures', onlyPictures(unfit));
    const plan = this.#plan(picturesOverLimit(deps.storage.artifacts, transcript));
    await this.#foldForRoom(plan);

    const estimate = this.#tokens(transcript.characters);
    const budget = deps.settings.contextBudget;
    if (!budget || estimate <= budget) return undefined;
    return {
      reason: 'Context budget exceeded',
      error: 'context_budget_exceeded',
      budget_input_tokens: budget,
      last_call_input_tokens: wake.lastReply?.usage.input_tokens ?? 0,
      estimated_next_input_tokens: estimate,
      cumulative_input_tokens: wake.usage.input_tokens,
      cumulative_output_tokens: wake.usage.output_tokens,
      model_calls: wake.iterations,
      message: `The next prompt would be about ${estimate} tokens with all that can be folded left out, and the budget is ${budget}. Raise runtime.context_budget_tokens to allow more.`,
      last_tool: wake.lastTool,
    };
  }

  /** Takes out what the vendor refused. False when the failure is another, or nothing is left to take. */
  async mend(failure: unknown): Promise<boolean> {
    const { transcript } = this.#run.wake;
    const { withPictures, messages } = transcript;
    switch (codeOf(failure)) {
      case REFUSED.pictures: {
        if (withPictures.length === 0) return false;
        const takesNone = this.#run.deps.rail.takesPictures === false;
        // Some servers take only a few pictures a request, and the newest matter most.
        const older = withPictures.filter(({ message }) => message < messages.length - 1);
        const dropped = takesNone || older.length === 0 ? withPictures : older;
        await this.#fold(takesNone ? 'no-pictures' : 'refused', onlyPictures(dropped));
        return true;
      }
      case REFUSED.thinking:
        if (transcript.thinkingCharacters === 0) return false;
        await this.#fold('refused', new Map());
        return true;
      case REFUSED.length:
        return this.#makeRoom(failure);
      default:
        return false;
    }
  }

  async #makeRoom(refusal: unknown): Promise<boolean> {
    const { transcript, iterations } = this.#run.wake;
    const { characters, foldableCharacters } = transcript;
    const named = callFailureIn(refusal)?.window;
    this.#window = named ?? this.#window;
    const usual = named ? defaultContextBudget(named) : Infinity;
    this.#ceiling = Math.min(usual, this.#tokens(characters - foldableCharacters / 2) - 1);
    await this.#foldForRoom(this.#plan([]));
    if (transcript.characters < characters) return true;
    // A conversation that merely grew too long may do better on another try. This one never will.
    if (iterations === 0 || this.#taskTokens() > usual)
      throw this.#windowTooSmall(messageOf(refusal));
    return false;
  }

  /** The system text, the tools and the opening message. */
  #taskTokens(): number {
    const [opening] = this.#run.wake.transcript.messages;
    const characters = opening ? sizeOfMessage(opening) : 0;
    return Math.ceil((this.#fixedCharacters + characters) / CHARACTERS_PER_TOKEN);
  }

  /** It holds only this run, since a stranger may have made the task so large. */
  #windowTooSmall(evidence: string): Failure {
    const message = `This task alone takes about ${this.#taskTokens()} tokens, which leaves the model no room to work. Give it a larger window, or choose another model in Settings. ${evidence}`;
    return new Failure('needs-owner', WINDOW_TOO_SMALL, message, { scope: 'run' });
  }

  get #excerpt(): number {
    return this.#toFiles ? OPENING_CHARACTERS : EXCERPT_CHARACTERS;
  }

  /** In tokens: the owner's, or the default before it gives way. */
  #statedBudget(): number {
    const stated = this.#run.deps.settings.contextBudget ?? defaultContextBudget(this.#window);
    return Math.min(this.#ceiling, stated || Infinity);
  }

  /** In tokens. */
  #budget(): number {
    if (this.#run.deps.settings.contextBudget !== undefined) return this.#statedBudget();
    const { characters, foldableCharacters, thinkingCharacters } = this.#run.wake.transcript;
    const unfoldable = this.#tokens(characters - foldableCharacters - thinkingCharacters);
    const usual = defaultContextBudget(this.#window);
    const least = unfoldable + usual * LEAST_SHARE_FOR_RESULTS;
    const most = (this.#window ?? Infinity) * LARGEST_SHARE_OF_WINDOW;
    return Math.min(this.#ceiling, most, Math.max(usual, least));
  }

  /** The prompt's tokens with a conversation of this size, going by the vendor's last count. */
  #tokens(characters: number): number {
    const { lastReply, charactersAtLastCall } = this.#run.wake;
    const reported = lastReply?.promptTokens ?? lastReply?.usage.input_tokens ?? 0;
    const now = (this.#fixedCharacters + characters) / CHARACTERS_PER_TOKEN;
    const then = (this.#fixedCharacters + charactersAtLastCall) / CHARACTERS_PER_TOKEN;
    const counted = now >= then ? reported + now - then : (reported * now) / then;
    return Math.ceil(Math.max(now, counted));
  }

  /** Undefined when nothing needs to go, or nothing can. */
  #plan(surplusPictures: readonly Foldable[]): Plan | undefined {
    const { transcript } = this.#run.wake;
    const budget = this.#budget();
    const plan = onlyPictures(surplusPictures);
    if (this.#tokens(transcript.characters) <= budget) return plan.size > 0 ? plan : undefined;

    let size =
      transcript.characters - transcript.thinkingCharacters + foldRemark(this.#toFiles).length;
    const newest = transcript.messages.length - 1;
    for (const older of transcript.foldable.filter(({ message }) => message < newest)) {
      if (this.#tokens(size) <= budget * SHARE_LEFT_BY_A_FOLD) break;
      const keep = older.isLong ? this.#excerpt : undefined;
      const saved = this.#saving(older, keep);
      if (saved <= 0) continue;
      plan.set(older, keep);
      size -= saved;
    }
    const fresh = transcript.foldable.filter(({ message }) => message === newest);
    if (this.#tokens(size) > budget)
      for (const [block, keep] of this.#planFresh(fresh, size, budget)) plan.set(block, keep);
    return plan.size > 0 || transcript.thinkingCharacters > 0 ? plan : undefined;
  }

  /** Results that the model has not read yet are cut only as far as they must be, pictures last. */
  #planFresh(fresh: Foldable[], size: number, budget: number): Plan {
    const longest = fresh.reduce((most, { content }) => Math.max(most, textOf(content).length), 0);
    for (const sparePictures of [true, false]) {
      for (let keep = longest; keep > this.#excerpt;) {
        keep = Math.max(this.#excerpt, Math.floor(keep * 0.8));
        const plan: Plan = new Map();
        let left = size;
        for (const block of fresh) {
          if (sparePictures && this.#run.wake.transcript.withPictures.includes(block)) continue;
          const saved = block.isLong ? this.#saving(block, keep) : 0;
          if (saved <= 0) continue;
          plan.set(block, keep);
          left -= saved;
        }
        if (this.#tokens(left) <= budget) return plan;
      }
    }
    return new Map(fresh.map((block) => [block, block.isLong ? this.#excerpt : undefined]));
  }

  #saving({ content }: Foldable, keep: number | undefined): number {
    const file = this.#toFiles ? foldedPath('') : undefined;
    return sizeOf(content) - sizeOf(foldedBlock(content, { keep, file }, 'room'));
  }

  /** A file holds no more of a call's arguments than the journal may. */
  #forFile(block: Block): string {
    const kept = block.type === 'tool_call' ? { ...block, ...this.#tools.logged(block) } : block;
    return this.#run.deps.storage.redactor.scrub(textOf(kept));
  }

  /** When even what folds leave behind crowds out new results, the oldest turns go to a file. */
  async #foldForRoom(plan: Plan | undefined): Promise<void> {
    const run = this.#run;
    const { transcript } = run.wake;
    if (plan) await this.#fold('room', plan);
    if (!this.#toFiles) return;
    const budget = this.#statedBudget();
    const tokens = this.#tokens(transcript.characters);
    if (tokens <= budget * (plan ? 1 - LEAST_SHARE_FOR_RESULTS : 1)) return;

    const surplus = (tokens - budget * SHARE_LEFT_BY_A_FOLD) * CHARACTERS_PER_TOKEN;
    const old = oldestTurns(transcript.messages, this.#tools, surplus);
    const freed = old.reduce((sum, { characters }) => sum + characters, 0) / CHARACTERS_PER_TOKEN;
    if (freed < budget * LEAST_SHARE_FREED_BY_TURNS) return;
    const lines = old
      .flatMap(({ blocks }) => blocks)
      .map(
        (block) =>
          `${'name' in block ? `${block.type} ${block.name} ` : ''}${this.#forFile(block)}`,
      );
    const file = await writeFolded(run, lines.join('\n'));
    if (!file) return;
    const turns = old.map(({ reply }) => reply);
    this.#apply({ reason: 'room', blocks: [], turns }, foldedTurnsRemark(turns.length, file));
  }

  async #fold(reason: Fold['reason'], plan: Plan): Promise<void> {
    const run = this.#run;
    const blocks: FoldedBlock[] = [];
    for (const [{ message, block, content }, keep] of plan) {
      const isWritten = this.#toFiles && keep !== undefined;
      const file = isWritten ? await writeFolded(run, this.#forFile(content)) : undefined;
      blocks.push({ message, block, keep, file });
    }
    const remark = foldRemark(blocks.some(({ file }) => file !== undefined));
    this.#apply({ reason, blocks }, reason === 'room' && blocks.length > 0 ? remark : undefined);
  }

  /** Changes the conversation, records that, and tells the model once. */
  #apply(fold: Fold, remark: string | undefined): void {
    const run = this.#run;
    run.advance({ type: 'fold', ...fold });
    run.note('run.folded', fold);
    if (remark && !run.wake.transcript.newestTexts().includes(remark))
      run.advance({ type: 'prompt', texts: [remark], readThrough: run.wake.readThrough });
  }
}
