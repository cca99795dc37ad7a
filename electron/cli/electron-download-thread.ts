// Downloads Electron into the cache that its installer reads. The installer could do that itself, but it shows no
// progress, drops the cause of a failure and waits for minutes on a silent server. This is a thread because
// proxy support replaces the global `fetch` settings.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import type * as ElectronGet from '@electron/get';

export interface DownloadRequest {
  packageFolder: string;
  stallSeconds: number;
}
export type DownloadReport = { percent: number } | { causes: string[] };

const report = (message: DownloadReport): void => parentPort?.postMessage(message, []);

/** `fetch` says only “fetch failed”, and keeps the reason further down. */
function causesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return [error.message, ...inner.flatMap(causesOf)].filter(Boolean);
}

async function download({ packageFolder, stallSeconds }: DownloadRequest): Promise<void> {
  const load = createRequire(join(packageFolder, 'package.json'));
  const { downloadArtifact } = load('@electron/get') as typeof ElectronGet;
  const stall = new AbortController();
  const timer = setTimeout(
    () => stall.abort(new Error(`Nothing arrived for ${stallSeconds} seconds.`)),
    stallSeconds * 1000,
  );
  await downloadArtifact({
    version: (load('./package.json') as { version: string }).version,
    artifactName: 'electron',
    checksums: load('./checksums.json') as Record<string, string>,
    cacheRoot: process.env.electron_config_cache,
    platform: process.platform,
    arch: process.arch,
    downloadOptions: {
      quiet: true,
      signal: stall.signal,
      getProgressCallback: async ({ percent }: { percent: number }) => {
        timer.refresh();
        report({ percent: percent * 100 });
      },
    },
  }).finally(() => clearTimeout(timer));
}

download(workerData as DownloadRequest).catch((error: unknown) => report({ causes: causesOf(error) }));
