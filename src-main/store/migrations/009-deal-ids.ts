export const dealIds = `
  CREATE INDEX deals_by_deal_id ON deals (deal_id);
  CREATE INDEX deals_by_proposal_id ON deals (proposal_id);
`;
