/** Windows shows notifications only for the id that the installer gave its shortcut. */
export const APP_ID = 'org.jobdeck.Jobdeck';

/** The deb puts this name on the PATH, where `jobdeck` is the command line. */
export function executableName(platform: string): string {
  return platform === 'linux' ? 'jobdeck-desktop' : 'Jobdeck';
}
