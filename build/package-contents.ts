// What goes into the app's archive.
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import lock from '../package-lock.json' with { type: 'json' };

/** Optional packages are left out: they are ssh2's addons, built for Node, and Electron itself. */
const RUNTIME_PACKAGES = Object.entries<object>(lock.packages)
  .filter(([path, entry]) => path && !['dev', 'optional', 'devOptional'].some((flag) => flag in entry))
  .map(([path]) => `/${path}`);
const KEPT = ['/.vite', '/package.json', '/LICENSE', ...RUNTIME_PACKAGES];
const UNUSED =
  /^\/node_modules\/(node-addon-api|better-sqlite3\/(build|deps|src)|ssh2\/(examples|test|lib\/protocol\/crypto\/(build|src)))(\/|$)/;

/** `path` is relative to the project, and empty or starting with a slash on every system. */
export function isShipped(path: string): boolean {
  const isOnTheWay = (kept: string): boolean =>
    `${path}/`.startsWith(`${kept}/`) || kept.startsWith(`${path}/`);
  return KEPT.some(isOnTheWay) && !UNUSED.test(path);
}

/** ssh2 reaches Pageant by spawning a helper beside its own code, and `spawn` cannot run a file in an archive. */
async function pointAtUnpackedHelper(agentFile: string): Promise<void> {
  const helperPath = "resolve(__dirname, '..', 'util/pagent.exe')";
  const source = await readFile(agentFile, 'utf8');
  if (!source.includes(helperPath)) throw new Error(`${agentFile} has changed how it finds pagent.exe.`);
  await writeFile(
    agentFile,
    source.replace(helperPath, `${helperPath}.replace('app.asar', 'app.asar.unpacked')`),
  );
}

/** Adapts the copied packages in `folder` to the system that they are for. */
export async function fitPackages(folder: string, platform: string, arch: string): Promise<void> {
  const prebuilds = join(folder, 'node_modules', 'better-sqlite3', 'prebuilds');
  for (const name of await readdir(prebuilds))
    if (name !== `${platform}-${arch}.node`) await rm(join(prebuilds, name));
  const ssh2 = join(folder, 'node_modules', 'ssh2');
  if (platform === 'win32') await pointAtUnpackedHelper(join(ssh2, 'lib', 'agent.js'));
  else await rm(join(ssh2, 'util'), { recursive: true });
}
