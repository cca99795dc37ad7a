// Has electron-builder wrap an app that Forge has packaged.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { sign } from '@electron/windows-sign';
import { archFromString, build, type Configuration, Platform } from 'electron-builder';
import manifest from '../package.json' with { type: 'json' };
import { APP_ID, executableName } from '../shared/model/app-identity.ts';
import { signtoolParameters } from './signing.ts';

const PROJECT = join(import.meta.dirname, '..');
const ICONS = join(PROJECT, 'build', 'icons');
/** Chromium alone is over 100 MB. */
const MIN_RUNTIME_BYTES = 50 * 1024 * 1024;

export const SYSTEMS = {
  win32: { targets: ['nsis'], app: '', runtime: 'Jobdeck.exe' },
  darwin: {
    targets: ['dmg'],
    app: 'Jobdeck.app',
    runtime: 'Contents/Frameworks/Electron Framework.framework/Electron Framework',
  },
  linux: { targets: ['deb', 'AppImage'], app: '', runtime: executableName('linux') },
};
export type System = keyof typeof SYSTEMS;

export function installerConfig(env: NodeJS.ProcessEnv): Configuration {
  const signtool = signtoolParameters(env);
  return {
    appId: APP_ID,
    artifactName: '${productName}-${version}-${os}-${arch}.${ext}',
    directories: { output: join(PROJECT, 'out', 'installers'), buildResources: ICONS },
    // A deb must name a home page.
    extraMetadata: { homepage: env.JOBDECK_HOMEPAGE || 'file:///opt/Jobdeck' },
    publish: null,
    win: {
      icon: join(ICONS, 'icon.ico'),
      ...(env.WINDOWS_CERTIFICATE_FILE && {
        cscLink: env.WINDOWS_CERTIFICATE_FILE,
        cscKeyPassword: env.WINDOWS_CERTIFICATE_PASSWORD,
        forceCodeSigning: true,
      }),
      // The installer and its uninstaller are signed just as Forge signs the app.
      ...(signtool && {
        signtoolOptions: {
          sign: ({ path }) => sign({ ...signtool, files: [path] }),
          signingHashAlgorithms: ['sha256'],
        },
        forceCodeSigning: true,
      }),
    },
    // The helper for elevation serves only automatic updates.
    nsis: { oneClick: true, perMachine: false, differentialPackage: false, packElevateHelper: false },
    mac: { icon: join(ICONS, 'icon.icns') },
    dmg: { writeUpdateInfo: false },
    linux: {
      icon: join(PROJECT, 'renderer', 'public', 'icon.png'),
      executableName: executableName('linux'),
      syncDesktopName: true,
      category: 'Science',
      maintainer: env.JOBDECK_MAINTAINER || manifest.author,
    },
    deb: { recommends: ['openssh-client'] },
    // The default runtime needs libfuse2, which current distributions lack, and is started with --no-sandbox.
    toolsets: { appimage: '1.0.3' },
  };
}

/** Returns the installers' paths. A package that was made around a stand-in for Electron is refused. */
export async function makeInstallers(packaged: string, system: System, arch: string): Promise<string[]> {
  const { targets, app, runtime } = SYSTEMS[system];
  const size = statSync(join(packaged, app, runtime), { throwIfNoEntry: false })?.size ?? 0;
  if (size < MIN_RUNTIME_BYTES)
    throw new Error(`${packaged} does not hold Electron itself, so no installer is made of it.`);
  return build({
    projectDir: PROJECT,
    prepackaged: join(packaged, app),
    targets: Platform.fromString(system).createTarget(targets, archFromString(arch)),
    config: installerConfig(process.env),
    publish: 'never',
  });
}
