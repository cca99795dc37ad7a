import { defineConfig } from 'vite';

/** For the main process, the preload and the command line. All else is bundled; these two load files of their own. */
export default defineConfig({
  build: { rollupOptions: { external: ['better-sqlite3', 'ssh2', 'bufferutil', 'utf-8-validate'] } },
});
