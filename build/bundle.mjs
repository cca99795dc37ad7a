// Builds into dist/ what Forge builds into .vite/, plus the command line. Usage: bundle.mjs engine|page
import { join } from 'node:path';
import { build } from 'vite';
import { THREAD_ENTRIES } from './threads.mjs';

const project = join(import.meta.dirname, '..');
const NODE_ENTRIES = {
  main: 'electron/desktop/main.ts',
  preload: 'electron/desktop/preload.ts',
  cli: 'electron/cli/main.ts',
  ...THREAD_ENTRIES,
};

/** @param {string} name @param {string} entry */
function buildForNode(name, entry) {
  return build({
    root: project,
    configFile: join(project, 'build', 'vite.node.config.ts'),
    logLevel: 'warn',
    define: { MAIN_WINDOW_VITE_DEV_SERVER_URL: 'undefined' },
    ssr: { noExternal: true },
    build: {
      ssr: entry,
      outDir: 'dist/build',
      emptyOutDir: false,
      rollupOptions: {
        external: ['electron'],
        output: {
          format: 'cjs',
          // A command loads only its own code.
          codeSplitting: name === 'cli',
          entryFileNames: `${name}.cjs`,
          chunkFileNames: `${name}-[name].cjs`,
        },
      },
    },
  });
}

if (process.argv[2] === 'page') {
  await build({
    configFile: join(project, 'build', 'vite.renderer.config.ts'),
    logLevel: 'warn',
    build: { outDir: join(project, 'dist', 'renderer', 'main_window') },
  });
} else {
  for (const [name, entry] of Object.entries(NODE_ENTRIES)) await buildForNode(name, entry);
}
