import type { ForgePackagerOptions } from '@electron-forge/shared-types';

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
  return {
    osxSign: { ...(identity ? { identity } : AD_HOC), continueOnError: false },
    ...(appleId && { osxNotarize: { appleId, appleIdPassword, teamId } }),
    ...(certificateFile && { windowsSign: { certificateFile, certificatePassword, continueOnError: false } }),
  };
}
