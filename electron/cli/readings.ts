// For commands that show what one cluster, or all, last said on some subject.
import type { Api } from '../../shared/api/contract.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type Failure, JobdeckError, toFailure } from '../../shared/model/failure.ts';
import { printFailure, timeCell } from './output.ts';

export interface ClusterOption {
  cluster?: string;
}

interface Reading {
  checkedAt: string | null;
  error: Failure | null;
}

/** A cluster that cannot be asked gives its last figures, with their age. It fails only if it was named and has none. */
export async function readClusters<Report extends Reading>(
  api: Api,
  { cluster }: ClusterOption,
  read: (cluster: string) => Promise<Report>,
  isEmpty: (report: Report) => boolean,
): Promise<Report[]> {
  const all = (await api.listClusters({ cluster })).map(({ name }) => name);
  const reports: Report[] = [];
  // One at a time, as signing in may prompt.
  for (const name of all.length > 1 ? all.filter((other) => other !== LOCAL_CLUSTER) : all) {
    const refusal = await api.signIn({ cluster: name }).then(() => null, toFailure);
    const report = await read(name);
    const { checkedAt } = report;
    const error = refusal ?? report.error;
    if (error && cluster !== undefined && checkedAt === null && isEmpty(report))
      throw new JobdeckError(error);
    if (error)
      printFailure(error, `${name} (${checkedAt ? `last read ${timeCell(checkedAt)}` : 'never read'})`);
    reports.push({ ...report, error });
  }
  return reports;
}
