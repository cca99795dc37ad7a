import { FusesPlugin } from '@electron-forge/plugin-fuses';
import { VitePlugin } from '@electron-forge/plugin-vite';
import type { ForgeConfig } from '@electron-forge/shared-types';
import { FuseV1Options, FuseVersion } from '@electron/fuses';

const config: ForgeConfig = {
  packagerConfig: {
    executableName: 'jobdeck',
    asar: { unpack: '**/*.node' },
    // The Vite plugin would otherwise leave out the two packages that are not bundled.
    ignore: (path) => path !== '' && !/^\/(\.vite|package\.json|node_modules)(\/|$)/.test(path),
  },
  // better-sqlite3 ships N-API builds, which need no rebuild for Electron.
  rebuildConfig: { onlyModules: [] },
  plugins: [
    new VitePlugin({
      build: [
        { entry: 'electron/desktop/main.ts', config: 'build/vite.node.config.ts', target: 'main' },
        { entry: 'electron/desktop/preload.ts', config: 'build/vite.node.config.ts', target: 'preload' },
      ],
      renderer: [{ name: 'main_window', config: 'build/vite.renderer.config.ts' }],
    }),
    new FusesPlugin({
      version: FuseVersion.V1,
      [FuseV1Options.RunAsNode]: false,
      [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
      [FuseV1Options.EnableNodeCliInspectArguments]: false,
      [FuseV1Options.OnlyLoadAppFromAsar]: true,
      [FuseV1Options.GrantFileProtocolExtraPrivileges]: false,
    }),
  ],
};

export default config;
