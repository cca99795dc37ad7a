// Shared with the launcher in build/, which runs on any Node and so cannot load TypeScript.
import { spawnSync } from 'node:child_process';

const DOWNLOAD_MS = 300_000;
/** Loading the package downloads the binary if it is missing, and reports that on stdout. */
const PRINT_PATH = 'const path = require("electron"); fs.accessSync(path); console.log(`\\n${path}`)';

/** @param {string} node @param {string} folder from where the package is looked for
 * @returns {{ program: string } | { obstacle: string }} */
export function findElectron(node, folder) {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return { obstacle: 'There is no display' };
  const { status, stdout, stderr } = spawnSync(node, ['-e', PRINT_PATH], {
    cwd: folder,
    encoding: 'utf8',
    timeout: DOWNLOAD_MS,
  });
  if (status === 0) return { program: stdout.trim().replace(/^[^]*\n/, '') };
  const isInstalled = !String(stderr).includes("Cannot find module 'electron'");
  return {
    obstacle: isInstalled ? 'Electron’s binary could not be downloaded' : 'Electron is not installed',
  };
}

/** @param {string} obstacle */
export function servedInstead(obstacle) {
  return `${obstacle}, so Jobdeck is served for a browser instead of opening a window.`;
}
