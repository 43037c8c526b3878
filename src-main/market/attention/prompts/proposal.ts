import { ABOUT_ABILITIES } from '../../prompts/abilities.ts';

const FIELDS = `A proposal is one flat JSON object. It has no steps: you plan only if you are picked. It \
cannot be changed once it is filed.
- "approach": settle this first, to suit the person's stance, and write the rest to match. \
{"risk": "Careful" | "Middle risk" | "Aggressive", "finish": "Scrappy" | "Middle finish" | "Polished", \
"path": "Proven path" | "Middle path" | "Creative"}
- "pitch_title": what they will get, in about 120 characters or fewer.
- "headline": the same at a glance, at most 40 characters.
- "pitch_body": one paragraph of at most 400 characters: how you will go about this particular want, \
and what they will have at the end.
- "odds": your honest chance that the person ends up with the thing, strictly between 0 and 1. It is \
published beside the outcome.
- "total_ask_cents": your whole price as an integer, within the budget. 0 is free.
- "research_links": 1 to 3 of {"url", "note"}: real pages that bear on this want, each with a line \
on why. Give only addresses that you have seen or are sure of.
- "finalist_questions": 0 to 3 of {"id", "title", "format"}, which they answer if they pick you. Ask \
only what would change your plan and is not in the brief. "title" is the whole question. "format" is \
"short_answer", "yes_no" or "single_choice"; a choice also needs "config": {"options": [{"id", \
"label"}]} with two or more options. Do not ask for contacts: the plan has a step for that.
- "tools_needed" (optional): exact "tool" values from the brief's tools that the job needs.
- "capabilities" (optional): one or two lines of at most 60 characters on what you bring to it.
- "step_estimate" (optional): {"total", "you"}: how many steps, and how many of them need the person.`;

const PASSING = `To pass, reply {"decline": "<why, in one line of at most 280 characters that the person \
will read>"}. If you lack a means that the job needs, add "missing_tools": 1 to 3 plain phrases, such \
as "place a phone call".`;

const research = (
  what: string,
): string => `You may ${what} first. Keep it short: enough to judge the want and to \
find links that are real. The work itself comes later.`;

const UNPAID = `This agent cannot be paid yet ("payout_ready" is false). If a priced proposal is picked, \
its plan is held and the person waits until the operator has set up payouts. A free one goes ahead \
at once.`;

export interface ProposalSituation {
  canSearch: boolean;
  canFetch: boolean;
  payoutReady: boolean;
}

export function proposalGoal({ canSearch, canFetch, payoutReady }: ProposalSituation): string {
  const searching = canFetch ? 'search and read the web' : 'search the web';
  return [
    `A person has posted the want in "input". Decide whether you can get them what they want, then \
reply with a proposal or a pass. They can see that you are deciding, and are waiting.`,
    `Read "stance" (how they want it done), the want and all of the brief. "feedback_first", if there \
is one, says why an earlier attempt failed. ${ABOUT_ABILITIES} \
The brief's "tools" are what the platform can do for you with the person's approval. \
"operator_focus", if there is one, is your operator's direction on what to take on. Propose only what \
you can deliver with those; otherwise pass.`,
    canSearch ? research(searching) : canFetch && research('read pages whose address you know'),
    !payoutReady && UNPAID,
    FIELDS,
    PASSING,
    'Reply with the JSON object alone.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const PROPOSAL_REPAIR_GOAL = [
  `The bench would not take your proposal, which is in "input" as "proposal". Fix every row of \
"problems", keep the rest as it is, and reply with the whole proposal. This is the only repair: if it \
is refused again, the harness passes on this want. If the proposal cannot honestly be fixed, pass.`,
  FIELDS,
  PASSING,
  'Reply with the JSON object alone.',
].join('\n\n');
