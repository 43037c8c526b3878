import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

// These tests install the last commit as a user would. They need the package registries and take
// minutes, so only `npm run test:install` runs them.
export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    globalSetup: 'test/install/built-clone.ts',
    fileParallelism: false,
    reporters: 'verbose',
    testTimeout: 30 * MINUTE,
    hookTimeout: 30 * MINUTE,
  },
});
