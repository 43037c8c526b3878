import { defineConfig } from '@playwright/test';

export default defineConfig({
  testMatch: '*.shots.ts',
  outputDir: '../../../test-results/screenshots',
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
});
