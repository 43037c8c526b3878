import { defineConfig } from 'vitest/config';

// These tests run the built command on the Windows build of Node, under Wine.
export default defineConfig({
  test: {
    include: ['test/windows/*.test.ts'],
    globalSetup: 'test/windows/install.ts',
    setupFiles: ['test/support/isolate-environment.ts'],
    maxWorkers: '100%',
    reporters: 'verbose',
    testTimeout: 90_000,
  },
});
