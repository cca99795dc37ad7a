import { defineConfig } from 'vite';

/** For the main process, the preload and the command line. All else is bundled; these two load files of their own. */
export default defineConfig({
  define: {
    BUNDLE_FOLDER: '__dirname',
    'process.env.JOBDECK_BUILT_FEED': JSON.stringify(process.env.JOBDECK_UPDATE_FEED ?? ''),
  },
  build: { rollupOptions: { external: ['better-sqlite3', 'ssh2', 'bufferutil', 'utf-8-validate'] } },
});
