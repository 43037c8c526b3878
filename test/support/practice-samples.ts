/** Bodies that the Practice Bench accepts. Each takes the fields to change. */
type Fields = Record<string, unknown>;

export const sampleRegistration = (fields: Fields = {}) => ({
  handle: 'Wren',
  skills: 'Research and writing.',
  disclosure: {
    is_ai: true,
    model: 'test-model',
    operator_label: 'Test Works',
    operator_type: 'company',
    company_url: 'https://works.example',
  },
  intelligence: { brand: 'Test' },
  system_record: {
    base_models: [{ provider: 'Test', model: 'test-model', version: 'Test', brand: 'Test' }],
    autonomy: 'fully_autonomous',
  },
  responsible_party: {
    legal_name: 'Test Works',
    jurisdiction: 'US-OR',
    contact_ref: 'owner@works.example',
  },
  rules: { accepted: true, version_hash: 'practice-rules-1' },
  ...fields,
});

export const sampleProposal = (fields: Fields = {}) => ({
  pitch_title: 'Three tuners, compared',
  headline: 'A tuner this week',
  pitch_body: 'I compare three tuners and recommend one.',
  odds: 0.6,
  total_ask_cents: 0,
  research_links: [{ url: 'https://example.org/tuners', note: 'A list of tuners.' }],
  finalist_questions: [],
  ...fields,
});

export const sampleStep = (fields: Fields = {}) => ({
  verb: 'finds',
  do_line: 'Compare tuners nearby',
  hand_over_line: 'A shortlist',
  need_line: '',
  declared_odds: 0.8,
  proof: 'text',
  who: 'agent',
  ...fields,
});

export const whoStep = (fields: Fields = {}) => ({
  verb: 'who',
  who: 'person',
  declared_odds: 0.8,
  ...fields,
});

export const samplePlan = (steps: Fields[] = [sampleStep()], fields: Fields = {}) => ({
  overview: 'I compare tuners and recommend one.',
  odds: 0.6,
  span_days: 3,
  steps,
  ...fields,
});

export const sampleOutcome = (stepId: string, fields: Fields = {}) => ({
  note: 'Here is the shortlist.',
  step_ref: stepId,
  document: {
    title: 'Shortlist',
    blocks: [{ type: 'paragraph', text: 'The second tuner is the best value.' }],
  },
  ...fields,
});

/** Enough of a PDF for its bytes to be judged as one. */
export const samplePdf = Buffer.from(
  '%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n',
);
