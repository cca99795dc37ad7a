import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function dataFolder(): string {
  const { JOBDECK_HOME, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (JOBDECK_HOME) return resolve(JOBDECK_HOME);
  if (process.platform === 'win32') return join(LOCALAPPDATA || homedir(), 'Jobdeck');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'Jobdeck');
  return join(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'jobdeck');
}
