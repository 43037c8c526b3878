export const itemQueue = `
  CREATE INDEX item_queue_by_expiry ON item_queue (keep_until);
  CREATE INDEX item_queue_by_id ON item_queue (id);
`;
