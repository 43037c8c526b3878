export const guessedSpend = `
ALTER TABLE model_calls ADD COLUMN guessed INTEGER NOT NULL DEFAULT 0`;
