// The draft's project: the folder of which the job gets a copy, and the defaults of its jobdeck.yaml.
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { type CodeRequest, codeSchema } from '../../shared/model/code-request.ts';
import { problem } from '../../shared/model/failure.ts';
import { computerPathSchema } from '../../shared/model/files.ts';
import type { ProjectDefaults } from '../../shared/model/project.ts';
import { alternativesTo } from '../../shared/model/resource-fields.ts';
import { type FieldReading, unlessWritten } from '../../shared/model/script-reading.ts';
import { optionalText } from '../ui/typed-values.ts';
import type { Draft, Fillable } from './draft.ts';

export const hasCode = ({ codeFolder }: Draft): boolean => codeFolder.trim() !== '';

/** Throws for a field that cannot be read. */
export function codeOf(draft: Draft): CodeRequest | undefined {
  if (!hasCode(draft)) return undefined;
  const { cluster, codeCluster } = draft;
  const folder = draft.codeFolder.trim();
  if (codeCluster && codeCluster !== cluster)
    throw problem(
      'invalid',
      `The project folder is on ${codeCluster}, and the job is for ${clusterLabel(cluster)}.`,
      'Choose a folder on this computer or on the job’s cluster.',
      'code',
    );
  if (!codeCluster && !computerPathSchema.safeParse(folder).success)
    throw problem(
      'invalid',
      `“${folder}” is not a full path on this computer.`,
      'Browse for the project folder.',
      'code',
    );
  const links = nonEmptyLines(draft.links).map((line) => line.trim());
  const subfolder = optionalText(draft.subfolder);
  const { data, error } = codeSchema.safeParse({
    side: codeCluster ? 'cluster' : 'computer',
    folder,
    links,
    subfolder,
  });
  if (data) return data;
  const { path, message } = error.issues[0]!;
  const [field, noun] =
    path[0] === 'links'
      ? ['links', 'Each link']
      : path[0] === 'subfolder'
        ? ['subfolder', 'The subfolder']
        : ['code', 'The project folder'];
  throw problem('invalid', `${noun} ${message}.`, 'Correct it under Files.', field);
}

/** A project's queues, folder and modules are those of its own cluster. */
export const isFor = ({ cluster: own }: ProjectDefaults, cluster: string): boolean =>
  !own || own.toLowerCase() === cluster.toLowerCase();

/** What jobdeck.yaml puts in a field, which the script, the further options and the field's alternatives all beat. */
export function projectValue(
  field: Fillable,
  { project, cluster, typed }: Draft,
  { script, byOptions }: FieldReading,
): string | number | undefined {
  if (!project || !isFor(project, cluster) || field === 'name') return undefined;
  if (field === 'workdir') return script?.workdir ? undefined : project.workdir;
  const isBeaten =
    byOptions[field] || alternativesTo(field).some((other) => typed[other]?.trim() || byOptions[other]);
  return isBeaten ? undefined : unlessWritten(project.resources, script)[field];
}

export const isCodeAsGiven = ({ codeFolder, project }: Draft): boolean =>
  codeFolder === (project?.code?.folder ?? '');

/** The changes with which `project` takes the place of the draft's earlier one. What was typed stays. */
export function withProject(
  draft: Draft,
  project: ProjectDefaults | null,
  { cluster, keepsFolder }: { cluster: string; keepsFolder: boolean },
): Partial<Draft> {
  const earlier = draft.project;
  const isOtherFolder =
    keepsFolder && draft.codeFolder.trim().replace(/[\\/]$/, '') !== project?.code?.folder;
  const code = isOtherFolder ? undefined : project?.code;
  const typedAmong = (all: string[], filled: string[] = []): string[] =>
    all.filter((one) => !filled.includes(one));
  const modules = [
    ...(project && isFor(project, cluster) ? project.modules : []),
    ...typedAmong(draft.modules.match(/\S+/g) ?? [], earlier?.modules),
  ];
  const links = [...(code?.links ?? []), ...typedAmong(nonEmptyLines(draft.links), earlier?.code?.links)];
  return {
    project,
    cluster,
    modules: [...new Set(modules)].join(' '),
    links: [...new Set(links)].join('\n'),
    ...(!keepsFolder && {
      codeFolder: code?.folder ?? '',
      codeCluster: code?.side === 'cluster' ? cluster : '',
    }),
  };
}

/** Says where the values came from that were not typed. */
export function projectNote({ project, cluster }: Draft): string | null {
  if (!project) return null;
  const { path, code, workdir, modules, resources } = project;
  if (!isFor(project, cluster))
    return `${path} is for ${project.cluster}, so its resources and working folder are not used here.`;
  const parts = Object.entries({
    cluster: project.cluster,
    'project folder': code,
    links: code?.links.length,
    'working folder': workdir,
    modules: modules.length,
    resources: Object.keys(resources).length,
  }).flatMap(([noun, value]) => (value ? noun : []));
  return parts.length > 0
    ? `${path} gave defaults for the ${new Intl.ListFormat('en-GB').format(parts)}.`
    : null;
}
