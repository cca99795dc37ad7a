import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { FusesPlugin } from '@electron-forge/plugin-fuses';
import { VitePlugin } from '@electron-forge/plugin-vite';
import type { ForgeConfig } from '@electron-forge/shared-types';
import { FuseV1Options, FuseVersion } from '@electron/fuses';
import { fitPackages, isShipped } from './build/package-contents.ts';
import { signingOptions } from './build/signing.ts';
import { THREAD_ENTRIES } from './build/threads.mjs';
import { APP_ID, executableName } from './shared/model/app-identity.ts';

const config: ForgeConfig = {
  packagerConfig: {
    appBundleId: APP_ID,
    appCategoryType: 'public.app-category.developer-tools',
    executableName: executableName(process.platform),
    icon: join(import.meta.dirname, 'build', 'icons', 'icon'),
    // The system loads these two itself, and cannot see into an archive.
    asar: { unpack: '**/*.{node,exe}' },
    // The Vite plugin would otherwise leave out the two packages that are not bundled.
    ignore: (path) => !isShipped(path),
    prune: false,
    // macOS asks the user before an app may reach a host on the local network.
    extendInfo: { NSLocalNetworkUsageDescription: 'Jobdeck connects to your clusters over SSH.' },
    ...signingOptions(process.env),
  },
  // better-sqlite3 ships N-API builds, which need no rebuild for Electron.
  rebuildConfig: { onlyModules: [] },
  hooks: {
    packageAfterCopy: (_config, folder, _version, platform, arch) => fitPackages(folder, platform, arch),
    // The folder starts as a private temporary one. The deb would install it so, and only root could open the app.
    postPackage: async (_config, { outputPaths }) => {
      for (const folder of outputPaths) await chmod(folder, 0o755);
    },
  },
  plugins: [
    new VitePlugin({
      build: [
        { entry: 'electron/desktop/main.ts', config: 'build/vite.node.config.ts', target: 'main' },
        { entry: 'electron/desktop/preload.ts', config: 'build/vite.node.config.ts', target: 'preload' },
        ...Object.values(THREAD_ENTRIES).map((entry) => ({
          entry,
          config: 'build/vite.node.config.ts',
          target: 'main' as const,
        })),
      ],
      renderer: [{ name: 'main_window', config: 'build/vite.renderer.config.ts' }],
    }),
    new FusesPlugin({
      version: FuseVersion.V1,
      [FuseV1Options.RunAsNode]: false,
      [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
      [FuseV1Options.EnableNodeCliInspectArguments]: false,
      [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: true,
      [FuseV1Options.OnlyLoadAppFromAsar]: true,
      [FuseV1Options.GrantFileProtocolExtraPrivileges]: false,
    }),
  ],
};

export default config;
