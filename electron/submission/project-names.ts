// The name below ~/jobdeck that each project of this computer has on a cluster. No two projects get the same.
import { hash } from 'node:crypto';
import { hostname } from 'node:os';
import { posix } from 'node:path';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { someOf } from '../../shared/format/words.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { ClusterRecord } from '../store/records.ts';
import { computerPath } from '../transfer/listing.ts';
import functions from './project-names.sh?raw';

type Action = 'look' | 'claim';

/** What each cluster has answered since the engine started, by project. */
const answers = new WeakMap<ClusterContext, Map<string, { name: string; action: Action }>>();

const partsOf = (folder: string): string[] => folder.split(/[\\/]/).filter((part) => !/^\.*$/.test(part));
const ownerOf = (project: string): string => `${project} on ${hostname()}`;

const plainName = (folder: string): string => partsOf(folder).at(-1) ?? '';
export const projectsFolder = ({ host }: ClusterContext): string => posix.join(host.home, 'jobdeck');

/** For projects that were used before names were given out. They keep the plain name, even where they share it. */
export function formerNames(folders: string[]): NonNullable<ClusterRecord['projectNames']> {
  return Object.fromEntries(folders.map((folder) => [computerPath(folder), plainName(folder)]));
}

/** The best first: `analysis`, `human-analysis`, `analysis-3fa9c1d2`. */
function candidates({ record: { projectNames = {} } }: ClusterContext, project: string): string[] {
  const own = projectNames[project];
  if (own !== undefined) return [own];
  // The cluster's disk may not tell upper case from lower.
  const taken = new Set(Object.values(projectNames).map((name) => name.toLowerCase()));
  const names = [
    plainName(project),
    partsOf(project).slice(-2).join('-').replace(':', ''),
    `${plainName(project)}-${hash('sha256', ownerOf(project)).slice(0, 8)}`,
  ];
  return names.filter((name) => !taken.has(name.toLowerCase()));
}

/** The name that the project has, or as far as is known would get. */
export function projectName(cluster: ClusterContext, folder: string): string {
  if (plainName(folder) === '') return '';
  const project = computerPath(folder);
  const names = candidates(cluster, project);
  const answer = answers.get(cluster)?.get(project);
  return names.find((name) => name === answer?.name) ?? names[0]!;
}

/** What the user should know about the project's name. */
export function nameNotices(cluster: ClusterContext, folder: string): string[] {
  const name = projectName(cluster, folder);
  if (lacksName(cluster, folder) && name !== plainName(folder))
    return [
      `~/jobdeck/${plainName(folder)} belongs to another project or computer, so this project gets ~/jobdeck/${name}.`,
    ];
  const others = Object.entries(cluster.record.projectNames ?? {}).flatMap(([project, other]) =>
    other === name && project !== computerPath(folder) ? project : [],
  );
  return others.length === 0
    ? []
    : [
        `~/jobdeck/${name} is also the working folder of ${someOf(others)}, as both have used it before. Give one of them another folder.`,
      ];
}

export function lacksName({ record }: ClusterContext, folder: string): boolean {
  return plainName(folder) !== '' && record.projectNames?.[computerPath(folder)] === undefined;
}

async function ask(cluster: ClusterContext, project: string, action: Action): Promise<void> {
  const names = candidates(cluster, project);
  const owners = posix.join(projectsFolder(cluster), '.projects');
  const { stdout } = await cluster.link.run({
    purpose: action === 'look' ? 'Look for a project’s folder' : 'Claim a project’s folder',
    script:
      withoutComments(functions) +
      commandLine(['jd_choose_name', action, owners, ownerOf(project), ...names]),
  });
  const name = names[Number.parseInt(stdout)] ?? names.at(-1)!;
  answers.set(cluster, (answers.get(cluster) ?? new Map()).set(project, { name, action }));
}

/** Lets `projectName` know of other computers' projects. With `claim`, the name is the project's from then on. */
export async function settleName(cluster: ClusterContext, folder: string, action: Action): Promise<void> {
  if (plainName(folder) === '' || !cluster.record.host) return;
  const project = computerPath(folder);
  const asked = answers.get(cluster)?.get(project)?.action;
  if (action === 'claim' ? asked !== 'claim' : !asked && lacksName(cluster, folder))
    // A job may be submitted while the cluster is out of reach. It is then told at the next one.
    await ask(cluster, project, action).catch(
      (error: unknown) => toFailure(error).code === 'internal' && Promise.reject(error),
    );
  if (action === 'claim' && lacksName(cluster, folder))
    cluster.update({
      projectNames: { ...cluster.record.projectNames, [project]: projectName(cluster, folder) },
    });
}
