// Which of a cluster's folders are asked about.
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { lastSubmission } from '../jobs/summary.ts';

/** What centres set in their users' profiles. */
const VARIABLES = ['SCRATCH', 'WORK', 'PROJECT', 'VSC_SCRATCH', 'VSC_DATA'];
const MOST_WORKING_FOLDERS = 5;
/** Folders that agree in so many parts of their path are taken to share their quotas. */
const SAME_PLACE_DEPTH = 4;

export interface Place {
  /** An absolute path, or the name of a variable that holds one. */
  folder: string;
  label: string;
  isAdded: boolean;
}

function workingFolders({ repository, record }: ClusterContext): string[] {
  const folders = repository
    .recent(record.name)
    .toSorted((a, b) => b.id - a.id)
    .flatMap((job) => lastSubmission(job).description.workdir ?? [])
    .filter((folder) => /^\/[^\0\n]*$/.test(folder));
  const places = Map.groupBy(folders, (folder) => folder.split('/', SAME_PLACE_DEPTH + 1).join('/'));
  return [...places.keys()].slice(0, MOST_WORKING_FOLDERS);
}

/** Where two share their quotas, the earlier stands for both. */
export function placesOf(cluster: ClusterContext, added: string[]): Place[] {
  const { host, record } = cluster;
  const found = (folder: string, label = folder): Place => ({ folder, label, isAdded: false });
  return [
    found(host.home, 'Home'),
    ...VARIABLES.map((name) => found(name, `$${name}`)),
    ...added.map((folder) => ({ folder, label: folder, isAdded: true })),
    ...[`/scratch/${host.user}`, remotePath(cluster, record.settings.jobsFolder), ...workingFolders(cluster)]
      .filter((folder) => folder !== host.home && !added.includes(folder))
      .map((folder) => found(folder)),
  ];
}
