import type { FailureKind } from '../failure.ts';
import type { JsonObject } from '../json.ts';
import type { Cost, ModelRequest, Picture, ToolCall, Usage } from '../model.ts';
import type { Mode, RunPurpose, RunStatus, Suspension, WakeUsage } from '../run.ts';

export interface OperatorMessage {
  message: string;
  approval?: { id: string; approved: boolean };
  review?: { id: string; verdict: 'send' | 'return' | 'drop'; noun: string; comment: string };
  /** The place in the journal of the note to a deal that this passes on to one of its runs. */
  repeats?: number;
}

export interface MeteredCall {
  rail: string;
  model: string;
  usage: Usage;
  cost: Cost;
  duration_ms: number;
  /** Worked out from characters when the rail reports no tokens, so that token caps still hold. */
  estimated_usage?: Usage;
  /** The vendor named neither tokens nor cost, so `cost` is the price of `estimated_usage`. */
  guessed?: true;
}

export interface FoldedBlock {
  /** Where it is in the wake's conversation, counted from 0. */
  message: number;
  block: number;
  /** How many characters of its text stay. Without it, only its pictures go. */
  keep?: number;
  /** The file in the run's folder that holds all of its text. */
  file?: string;
}

/** The one way in which a conversation changes, other than by growing. */
export interface Fold {
  reason: 'room' | 'no-pictures' | 'refused' | 'other-model';
  blocks: FoldedBlock[];
  /** Turns that go whole: the place of each reply, which leaves with the message after it. */
  turns?: number[];
}

interface WakeEnd {
  status: RunStatus;
  result: JsonObject;
  usage: WakeUsage;
  observed_mode: Mode;
}

export interface RunEvents {
  'run.started': {
    goal: string;
    purpose: RunPurpose;
    title: string;
    requested_mode: Mode;
    model: string;
    agent: JsonObject | null;
  };
  'run.resumed': { cause?: string; note?: string };
  'run.suspended': Suspension;
  'run.waiting': WakeEnd;
  'run.finished': WakeEnd;
  'run.context_budget': JsonObject;
  'run.folded': Fold;
  /** Holds only what is new, as hashes of stored prompt parts. `contextAt` rebuilds the whole. */
  'model.request': {
    /** Counts from 1 in each wake; a call that is tried again repeats its number. */
    turn: number;
    system: string;
    tools: string;
    expects: ModelRequest['expects'];
    /** The text blocks of the newest user message. */
    parts: string[];
    /** The run's last event that this request took in: an operator message up to here is read. */
    read_through: number;
    /** The whole message list, when a control changed it on the way out. */
    messages?: string;
    /** Absent from older journals, whose model saw each long result cut after one turn. */
    results_whole?: true;
  };
  'model.response': MeteredCall & {
    text: string;
    tool_calls: ToolCall[];
    stop_reason: string;
    cut_off?: boolean;
  };
  /** The reply as the run took it, when a control or a call written as text changed it. */
  'model.amended': { text: string; tool_calls: ToolCall[] };
  /** A call that a tool made to the rail, apart from the conversation, such as a web search. */
  'model.side_call': MeteredCall & { purpose: string; prompt: string; text: string };
  /** An attempt that gave the run no reply, and may have been billed all the same. */
  'model.unanswered': MeteredCall;
  'model.error': { type: string; message: string; kind?: FailureKind; model?: string };
  'tool.called': { call_id: string; name: string; arguments: JsonObject };
  'tool.result': {
    call_id: string;
    name: string;
    output: JsonObject;
    is_error: boolean;
    pictures?: Picture[];
    duration_ms?: number;
    /** True when the result is never folded. */
    kept_whole?: boolean;
  };
  'checkpoint.saved': { revision: number; data: JsonObject };
  'artifact.stored': {
    /** The files folder and the path inside it; null for a file kept only by its hash. */
    folder: string | null;
    path: string;
    size: number;
    sha256: string;
    media_type: string;
    /** A `view` is a picture as the model was shown it. */
    role: 'file' | 'screenshot' | 'from_person' | 'view';
    call_id?: string;
  };
  'human.requested': { question: string };
  'human.message': { message: string };
  'operator.message': OperatorMessage;
  'todo.updated': { todos: { id: number; text: string; state: string }[] };
  'control.decision': {
    control: string;
    boundary: 'run' | 'model' | 'tool';
    action: 'allow' | 'transform' | 'block' | 'retry' | 'ask' | 'wait';
    reason: string;
    call_id?: string;
    tool?: string;
  };
  'policy.decision': {
    policy: string;
    action: 'flag';
    reason: string;
    tool?: string;
    count?: number;
    first_sequence?: number;
    last_sequence?: number;
  };
}
