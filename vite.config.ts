import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'src-renderer',
  base: './',
  plugins: [react()],
  logLevel: 'warn',
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    target: ['chrome126', 'safari18', 'firefox128'],
    // The content security policy allows no inline script and no data: fonts.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // Each file is a round trip to the main process, so all that the first screen needs is one.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: 'shell', tags: ['$initial'] }] } },
    },
    license: { fileName: 'third-party-licenses.md' },
    // The window loads from disk, where download sizes mean nothing.
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
  },
});
