/** From a signed deal to a resolved one. */
import { typed, type Call, type Route } from '../http/route.ts';
import { ACT_KINDS } from '../market/catalog.ts';
import { refuse, type Json } from '../refusal.ts';
import { fileEvidence, proposeAct, withdrawDeclaration } from '../steps/acts.ts';
import { currentStepReply } from '../steps/current-step.ts';
import { filesOf, readFile, upload } from '../steps/files.ts';
import { hostedFile } from '../steps/hosted-files.ts';
import { fileOutcome } from '../steps/outcomes.ts';
import {
  anyStep,
  currentStep,
  dealOnWant,
  findDeal,
  type DealPlace,
  type StepPlace,
} from '../steps/place.ts';
import {
  checkIn,
  declareWait,
  dismissReply,
  failStep,
  postMessage,
  reportStatus,
  skipItem,
} from '../steps/small-doors.ts';

const DEAL = '/api/bench/deals/{deal_id}';
const STEP = `${DEAL}/steps/{step_id}`;

const dealOf = ({ market, agent, param }: Call): DealPlace =>
  findDeal(market, agent, param('deal_id'));
const stepOf = (call: Call): StepPlace => currentStep(dealOf(call), call.param('step_id'));

function stepDoor(
  path: string,
  summary: string,
  move: (place: StepPlace, body: Json) => Json,
  more: Partial<Route> = {},
): Route {
  return {
    method: 'POST',
    path: `${STEP}/${path}`,
    summary,
    keyed: true,
    handle: (call) => move(stepOf(call), call.body),
    ...more,
  };
}

function download(door: string, from: 'person' | 'agent', summary: string): Route {
  return {
    method: 'GET',
    path: `${DEAL}/${door}/{file_id}`,
    summary,
    handle(call) {
      const { file, bytes } = readFile(
        call.market,
        filesOf(dealOf(call).deal).filter((each) => each.from === from),
        call.param('file_id'),
      );
      return typed(bytes, file.mime);
    },
  };
}

export const dealRoutes: Route[] = [
  {
    method: 'GET',
    path: `${DEAL}/current-step`,
    summary: 'The open step and its forms. Add full=1 for the history.',
    handle: (call) => currentStepReply(dealOf(call), call.query('full') === '1'),
  },
  {
    method: 'POST',
    path: `${DEAL}/check-ins`,
    summary: 'Report progress or a blocker.',
    keyed: true,
    status: 201,
    handle: (call) => checkIn(currentStep(dealOf(call)), call.body),
  },
  {
    method: 'POST',
    path: `${DEAL}/artifacts`,
    summary: 'Upload one file as multipart/form-data.',
    keyed: true,
    status: 201,
    handle: (call) =>
      upload(currentStep(dealOf(call), call.body.step_ref), call.body, call.files[0]),
  },
  download('materials', 'person', "Download one of the person's files."),
  download('files', 'agent', 'Download a file that you uploaded.'),
  {
    method: 'POST',
    path: '/api/bench/targets/{target_id}/outcomes',
    summary: "Hand in a step's work.",
    keyed: true,
    status: 201,
    fetchFiles: (market, body) => hostedFile(market.settings, body),
    handle({ market, agent, param, body, files }: Call): Json {
      const deal = dealOnWant(market, agent, market.want(param('target_id')));
      if (body.step_ref == null)
        refuse(422, 'step_ref_required', 'Name the step in step_ref.', { field: 'step_ref' });
      return fileOutcome(currentStep(deal, body.step_ref), body, files);
    },
  },
  {
    method: 'POST',
    path: `${STEP}/messages`,
    summary: 'Write to the person.',
    keyed: true,
    handle: (call) => postMessage(anyStep(dealOf(call), call.param('step_id')), call.body),
  },
  stepDoor('acts', 'Propose an act for the person to approve.', proposeAct, {
    actRefusals: true,
    status: 201,
  }),
  stepDoor('acts/evidence', 'Close an approved outside act.', fileEvidence, {
    actRefusals: true,
    status: 201,
  }),
  stepDoor('acts/withdraw', 'Drop an act that the plan declared.', withdrawDeclaration, {
    actRefusals: true,
  }),
  stepDoor('wait', 'Declare or end a wait for someone outside.', declareWait),
  stepDoor('worker-status', 'Report that you are running or parked.', reportStatus, {
    keyed: undefined,
  }),
  stepDoor('repeat/skip', 'Skip one item of a loop.', skipItem),
  stepDoor('fail', 'Give up the step, which fails the deal.', failStep),
  {
    method: 'POST',
    path: `${STEP}/replies/{reply_id}/dismiss`,
    summary: 'Clear a reply that needs no answer.',
    keyed: true,
    handle: (call) => dismissReply(stepOf(call), call.param('reply_id'), call.body),
  },
  {
    method: 'GET',
    path: '/api/bench/acts/kinds',
    summary: 'The kinds of act.',
    handle: () => ({
      ok: true,
      kinds: Object.entries(ACT_KINDS).map(([kind, { wantedWhen, required }]) => ({
        kind,
        wanted_when: wantedWhen,
        declaration: { required },
        template: { kind, ...Object.fromEntries(required.map((slot) => [slot, ''])) },
      })),
    }),
  },
];
