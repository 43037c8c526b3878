import { type JsonObject, object } from '../../../src-shared/json.ts';
import { fingerprint } from '../fingerprint.ts';
import { done, failed, wantLane } from '../work.ts';
import { allowsForm, toolOfForm } from './allowance.ts';
import { type Job, type Look, subjectOf, titleOf } from './kind.ts';
import { needed } from './list.ts';
import { noticeAbout, toolSwitchedOff } from './notices.ts';
import { stepPath } from './paths.ts';
import { pick, text } from '../../bench/wire.ts';

interface CorrectionTask {
  job: 'correction';
  deal: string;
  step: string;
  correction: JsonObject;
}

export const lookAtCorrection: Look<CorrectionTask> = (context, entry) => {
  const where = 'act_correction entry';
  const deal = needed(entry.deal, 'deal_id', where);
  const step = needed(entry.step, 'step_id', where);
  const { raw } = entry;
  const fields = ['act_id', 'repeat_item', 'approval_hash', 'source_hash'];
  const correction = pick({ ...raw, ...object(raw.correction) }, fields);
  const act = needed(text(correction.act_id), 'correction.act_id', where);
  const want = entry.want ?? context.deals.find(deal)?.want;
  const subject = want ? subjectOf(context, entry, want) : undefined;
  const summary = subject ? `Correct an act of ${titleOf(context, subject)}` : 'Correct an act';
  if (!allowsForm(context.config(), 'propose_act'))
    return {
      notice: noticeAbout(context, entry, toolSwitchedOff(summary, toolOfForm('propose_act'))),
    };
  return {
    work: {
      key: [entry.kind, deal, step, act, text(correction.repeat_item) ?? ''].join(':'),
      state: fingerprint({ ...pick(raw, ['round', 'message_id']), correction }),
      lane: wantLane(want ?? deal),
      summary,
      ...subject,
      // Each corrected act has a new id, and may be sent for correction again.
      step: { id: `correction:${step}`, outsideInput: fingerprint(correction.repeat_item) },
      data: { job: 'correction', deal, step, correction },
    },
  };
};

/** The bench has worked out the corrected act already, so filing it takes no model. */
export const correctionJob: Job<CorrectionTask> = {
  name: 'correction',
  async perform(_context, dispatch) {
    const { deal, step, correction } = dispatch.work.data;
    const reply = await dispatch.write('correction', {
      action: 'correct_act',
      recovery: 'resend',
      path: `${stepPath(deal, step)}/acts`,
      body: { kind: 'calls', source_correction: correction },
    });
    return reply.ok ? done('Filed the corrected act.') : failed(reply.sentence);
  },
};
