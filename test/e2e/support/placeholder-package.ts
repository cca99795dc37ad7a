// Has Forge package the app around a few bytes in Electron's place. That shows the contents, and is not an app.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { zipSync } from 'fflate';
import { copyCheckout, PROJECT } from '../../support/checkout.ts';

const run = promisify(execFile);
const NAME = 'PLACEHOLDER-not-an-app';
/** The mark that @electron/fuses looks for, a format and a count, and the fuses as Electron ships them. */
const FUSE_WIRE = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\u0001\u0009101100011';

function zipRuntime(folder) {
  const { version } = JSON.parse(
    readFileSync(join(PROJECT, 'node_modules', 'electron', 'package.json'), 'utf8'),
  );
  const texts = { electron: FUSE_WIRE, version, LICENSE: NAME, 'LICENSES.chromium.html': NAME };
  const files = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)]));
  mkdirSync(folder);
  writeFileSync(
    join(folder, `electron-v${version}-linux-${process.arch}.zip`),
    zipSync({ ...files, resources: {} }),
  );
}

/** Works on a copy in `scratch`, so nothing reaches the project's out/. Returns the package's folder. */
export async function packageWithPlaceholder(scratch) {
  const checkout = copyCheckout(join(scratch, 'checkout'), { withPackages: true });
  const electronZipDir = join(scratch, 'runtime');
  zipRuntime(electronZipDir);
  renameSync(join(checkout, 'forge.config.ts'), join(checkout, 'release.config.ts'));
  writeFileSync(
    join(checkout, 'forge.config.ts'),
    `import config from './release.config.ts';
    Object.assign(config.packagerConfig, ${JSON.stringify({ name: NAME, electronZipDir, tmpdir: scratch })});
    export default config;`,
  );
  const forge = join(PROJECT, 'node_modules', '@electron-forge', 'cli', 'dist', 'electron-forge-package.js');
  await run(process.execPath, [forge], { cwd: checkout });
  return join(checkout, 'out', `${NAME}-linux-${process.arch}`);
}
