import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,integration}/**/*.test.ts'],
    setupFiles: ['test/support/isolate-environment.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
