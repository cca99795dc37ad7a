import type { ActivityEntry } from '../../shared/api/activity.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { LogFile } from './log-file.ts';

export function describeHealth({ link, error }: Cluster): string {
  return error ? `${link}; ${error.code}: ${error.message}` : link;
}

/** Writes down what happens to each cluster. A fault that lasts is written once, not at every poll. */
export class ClusterLog {
  readonly #file: LogFile;
  readonly #lastHealth = new Map<string, string>();
  readonly #lastFailure = new Map<string, string>();

  constructor(file: LogFile) {
    this.#file = file;
  }

  noteClusters(clusters: Cluster[]): void {
    for (const cluster of clusters.filter(({ link }) => link !== 'connecting'))
      this.#writeIfNew(this.#lastHealth, cluster.name, describeHealth(cluster));
  }

  /** The command's text is left out, as it holds the user's scripts and variables. */
  noteCommand({ cluster, purpose, ok, result }: Omit<ActivityEntry, 'id'>): void {
    if (!ok) this.#writeIfNew(this.#lastFailure, cluster, `“${purpose}” failed: ${result}`);
  }

  #writeIfNew(last: Map<string, string>, cluster: string, text: string): void {
    if (last.get(cluster) !== text) this.#file.write(`${cluster}: ${text}`);
    last.set(cluster, text);
  }
}
