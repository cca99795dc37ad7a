// The jobdeck.yaml that `jobdeck init` writes.
import { stringify } from 'yaml';
import { formatDuration } from '../../shared/format/duration.ts';
import { problem } from '../../shared/model/failure.ts';
import { PROJECT_FILE, type ProjectDefaults } from '../../shared/model/project.ts';
import { RESOURCE_FIELDS, type ResourceField } from '../../shared/model/resource-fields.ts';
import { RESOURCE_KEYS } from '../yaml/values.ts';

type Settings = Pick<ProjectDefaults, 'workdir' | 'modules' | 'resources'> & {
  cluster: string;
  links: string[];
};

function written(field: ResourceField, value: string | number): string | number {
  const { kind } = RESOURCE_FIELDS[field];
  if (typeof value === 'string' || kind === 'count') return value;
  if (kind === 'duration') return formatDuration(value, Infinity);
  return value % 1024 === 0 ? `${value / 1024}G` : `${value}M`;
}

/** A setting that has no value is shown as a comment, with an example. */
function setting(help: string, key: string, value: unknown, example: unknown): string {
  const isSet = value !== undefined && Object.keys(value as object).length > 0;
  const text = stringify({ [key]: isSet ? value : example });
  return `# ${help}\n${isSet ? text : text.replace(/^(?=.)/gm, '# ')}`;
}

export function projectFileText({ cluster, links, workdir, modules, resources }: Settings): string {
  if (resources.options !== undefined)
    throw problem(
      'invalid',
      `A ${PROJECT_FILE} holds none of the scheduler’s own options.`,
      'Write them in the script.',
    );
  const given = [...RESOURCE_KEYS].flatMap(([field, key]) => {
    const value = resources[field];
    return value === undefined ? [] : [[key, written(field, value)]];
  });
  return [
    setting('Where the scripts in and below this folder run.', 'cluster', cluster, null),
    setting(
      'Each job gets its own copy of this folder, less what .gitignore and .jobdeckignore name.',
      'code',
      '.',
      null,
    ),
    setting(
      'These stay in the project’s folder on the cluster, and each job gets a link to them.',
      'links',
      links,
      ['data'],
    ),
    setting('The project’s folder on the cluster.', 'folder', workdir, '/scratch/me/project'),
    setting('Modules to load.', 'modules', modules, ['python']),
    setting('For what neither the command nor the script sets.', 'resources', Object.fromEntries(given), {
      time: '2h',
      cpus: 4,
      memory: '8G',
    }),
  ].join('\n');
}
