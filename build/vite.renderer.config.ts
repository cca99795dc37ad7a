import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const project = join(import.meta.dirname, '..');

export default defineConfig({
  root: join(project, 'renderer'),
  base: './',
  plugins: [react()],
  build: {
    outDir: join(project, '.vite', 'renderer', 'main_window'),
    emptyOutDir: true,
    // The page is loaded from disk, and its content policy allows no fonts as data: URLs.
    chunkSizeWarningLimit: 4000,
    assetsInlineLimit: 0,
    // Libraries mark their modules with "use client", which means nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
