import { spawnSync } from 'node:child_process';

/** False for a zombie too, which `kill -0` would take for alive. */
export function isRunning(pid) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}
