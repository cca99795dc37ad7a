// Makes this system's installers in out/installers. Usage: dist.ts [ARCH...]
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../shared/model/failure.ts';
import { makeInstallers, type System, SYSTEMS } from './installers.ts';

const project = join(import.meta.dirname, '..');
const forge = join(project, 'node_modules', '@electron-forge', 'cli', 'dist', 'electron-forge-package.js');
const asked = process.argv.slice(2);
const usual = process.platform === 'darwin' ? ['arm64', 'x64'] : [process.arch];

try {
  if (!(process.platform in SYSTEMS)) throw new Error(`There is no installer for ${process.platform}.`);
  if (asked.some((arch) => arch !== 'x64' && arch !== 'arm64'))
    throw new Error('Usage: npm run dist -- [x64] [arm64]');
  rmSync(join(project, 'out'), { recursive: true, force: true });
  for (const arch of asked.length > 0 ? asked : usual) {
    execFileSync(process.execPath, [forge, '--arch', arch], { cwd: project, stdio: 'inherit' });
    const packaged = join(project, 'out', `Jobdeck-${process.platform}-${arch}`);
    for (const file of await makeInstallers(packaged, process.platform as System, arch)) console.log(file);
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
