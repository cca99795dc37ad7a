// What the commands under `jobdeck files` share.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { withEngine } from './engine-client.ts';
import type { JsonOption } from './output.ts';

export interface ClusterOptions extends JsonOption {
  cluster: string;
}

/** Adds a command that takes `--cluster` and `--json`. */
export type AddCommand = (usage: string, description: string) => Command;

/** On a local connection a path means what it does in this terminal. An empty one is left for the engine to refuse. */
export async function clusterPaths(api: Api, cluster: string, paths: string[]): Promise<string[]> {
  const isLocal = (await api.listClusters({ cluster }))[0]?.settings.connection.kind === 'local';
  return isLocal ? paths.map((path) => (/^(~?$|~[\\/])/.test(path) ? path : resolve(path))) : paths;
}

export function withFile(
  typed: string,
  { cluster }: ClusterOptions,
  work: (api: Api, file: { cluster: string; path: string }) => Promise<unknown>,
): Promise<void> {
  return withEngine(async (api) =>
    work(api, { cluster, path: (await clusterPaths(api, cluster, [typed]))[0]! }),
  );
}
