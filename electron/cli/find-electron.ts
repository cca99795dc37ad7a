import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../shared/model/failure.ts';
import { quote } from '../../shared/format/shell.ts';
import { startThread } from '../threads/start.ts';
import type { DownloadReport, DownloadRequest } from './electron-download-thread.ts';
import { downloadRemedy, NoWindow } from './launch-failures.ts';
import { printNotice } from './output.ts';

const load = createRequire(import.meta.url);

function electronPackage(): string {
  try {
    return dirname(load.resolve('electron/package.json'));
  } catch {
    throw new NoWindow(
      'Electron is not installed.',
      '',
      'Install Jobdeck again, with npm’s option --include=optional.',
    );
  }
}

/** Electron's installer writes path.txt last. */
function hasBinary(packageFolder: string): boolean {
  const pathFile = join(packageFolder, 'path.txt');
  return existsSync(pathFile) && existsSync(join(packageFolder, 'dist', readFileSync(pathFile, 'utf8')));
}

/** Electron's downloader ignores a proxy unless told otherwise, and does not know npm's settings for one. */
function downloadEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const proxy = env.https_proxy || env.HTTPS_PROXY || env.npm_config_https_proxy || env.npm_config_proxy;
  const exempt = env.no_proxy || env.NO_PROXY || env.npm_config_noproxy;
  return {
    ...env,
    ELECTRON_GET_USE_PROXY: '1',
    ...(proxy && { https_proxy: proxy }),
    ...(exempt && { no_proxy: exempt }),
  };
}

async function download(request: DownloadRequest, env: NodeJS.ProcessEnv): Promise<void> {
  printNotice('Downloading Electron, which draws the window. This happens once…');
  const thread = startThread('electron-download-thread', { workerData: request, env });
  let shownTenths = 0;
  let causes: string[] = [];
  thread.on('message', (report: DownloadReport) => {
    if ('causes' in report) causes = report.causes;
    else if (report.percent >= (shownTenths + 1) * 10) {
      shownTenths = Math.floor(report.percent / 10);
      printNotice(`  ${shownTenths * 10}%`);
    }
  });
  await once(thread, 'exit').catch((error: unknown) => causes.push(messageOf(error)));
  if (causes.length === 0) return;
  const words = causes.join('\n');
  throw new NoWindow('Electron could not be downloaded.', words, downloadRemedy(words, env));
}

async function unpack(packageFolder: string, env: NodeJS.ProcessEnv): Promise<void> {
  printNotice('Unpacking Electron…');
  const installer = join(packageFolder, 'install.js');
  await promisify(execFile)(process.execPath, [installer], { env }).catch((error: unknown) => {
    throw new NoWindow(
      'Electron could not be unpacked.',
      messageOf(error).replace(/^\s+at .*$/gm, ''),
      `Check that the disk has room. If an administrator installed Jobdeck, have them run:\n  node ${quote(installer)}`,
    );
  });
}

/** Returns the path of Electron's program, which is downloaded the first time. */
export async function findElectron(stallSeconds: number): Promise<string> {
  const packageFolder = electronPackage();
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH && !hasBinary(packageFolder)) {
    const env = downloadEnvironment(process.env);
    await download({ packageFolder, stallSeconds }, env);
    await unpack(packageFolder, env);
  }
  // Outside Electron, the package's value is that path.
  return load(packageFolder) as string;
}
