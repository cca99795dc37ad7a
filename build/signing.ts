import type { ForgePackagerOptions } from '@electron-forge/shared-types';
import type { SignToolOptions } from '@electron/windows-sign';

type Signing = Pick<ForgePackagerOptions, 'osxSign' | 'osxNotarize' | 'windowsSign'>;

/** Apple silicon runs no unsigned code, and the hardened runtime refuses libraries that have no team. */
const AD_HOC = {
  identity: '-',
  identityValidation: false,
  optionsForFile: () => ({ hardenedRuntime: false }),
};

/** Some of a group without the rest is a mistake, which must not end in an unsigned release. */
function allOrNone(env: NodeJS.ProcessEnv, names: string[]): string[] {
  const missing = names.filter((name) => !env[name]);
  if (missing.length > 0 && missing.length < names.length)
    throw new Error(`Signing also needs ${missing.join(' and ')}.`);
  return names.map((name) => env[name] ?? '');
}

/** For a key in a hardware token or a cloud service, which signtool reaches through parameters of the vendor's. */
export function signtoolParameters(env: NodeJS.ProcessEnv): SignToolOptions | null {
  if (!env.WINDOWS_SIGN_WITH_PARAMS) return null;
  if (env.WINDOWS_CERTIFICATE_FILE)
    throw new Error('Set either WINDOWS_SIGN_WITH_PARAMS or WINDOWS_CERTIFICATE_FILE, but not both.');
  return {
    signWithParams: env.WINDOWS_SIGN_WITH_PARAMS,
    signToolPath: env.WINDOWS_SIGNTOOL_PATH,
    // The default also signs with SHA-1, which clashes with the /fd and /tr that such parameters have.
    hashes: ['sha256'] as SignToolOptions['hashes'],
  };
}

/** An empty variable counts as unset, as that is what CI makes of a secret that it lacks. */
export function signingOptions(env: NodeJS.ProcessEnv): Signing {
  const identity = env.APPLE_SIGNING_IDENTITY;
  const [appleId, appleIdPassword = '', teamId = ''] = allOrNone(env, [
    'APPLE_ID',
    'APPLE_APP_SPECIFIC_PASSWORD',
    'APPLE_TEAM_ID',
  ]);
  if (appleId && !identity) throw new Error('Notarising also needs APPLE_SIGNING_IDENTITY.');
  const [certificateFile, certificatePassword] = allOrNone(env, [
    'WINDOWS_CERTIFICATE_FILE',
    'WINDOWS_CERTIFICATE_PASSWORD',
  ]);
  const windows =
    signtoolParameters(env) ?? (certificateFile ? { certificateFile, certificatePassword } : null);
  return {
    osxSign: { ...(identity ? { identity } : AD_HOC), continueOnError: false },
    ...(appleId && { osxNotarize: { appleId, appleIdPassword, teamId } }),
    ...(windows && { windowsSign: { ...windows, continueOnError: false } }),
  };
}
