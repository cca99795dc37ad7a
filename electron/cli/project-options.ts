// The part of `jobdeck submit` that is about the project: its snapshot, and the defaults of its jobdeck.yaml.
import { existsSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { staysInside } from '../../shared/model/files.ts';
import { PROJECT_FILE, type ProjectDefaults } from '../../shared/model/project.ts';
import type { JobRequestInput } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { unlessWritten } from '../../shared/model/script-reading.ts';
import { repeatedOption } from './option-values.ts';
import { printNotice } from './output.ts';

export interface ProjectOptions {
  cluster?: string;
  onCluster?: boolean;
  code?: string | false;
  link?: string[];
  project: boolean;
  /** Another scheduler's directives will be translated, and so beat the project's defaults too. */
  isTranslated?: boolean;
}

export function withProjectOptions(command: Command): Command {
  return command
    .option('--code <folder>', 'give the job its own copy of this project, as it is now')
    .option('--no-code', `take no snapshot, whatever ${PROJECT_FILE} says`)
    .option(
      '--link <path>',
      'leave this out of the copy, and link it to the project’s on the cluster (repeatable)',
      repeatedOption,
    )
    .option('--no-project', `ignore any ${PROJECT_FILE}`);
}

/** `word` may name a script. The file nearest to it, or else to the current folder, can name the cluster. */
export async function projectHere(
  api: Api,
  word: string | undefined,
  options: ProjectOptions,
): Promise<{ cluster: string; defaults: ProjectDefaults | null }> {
  const folder = word && !options.onCluster && existsSync(word) ? dirname(resolve(word)) : process.cwd();
  const defaults = options.project ? await api.readProject({ folder }) : null;
  return { cluster: options.cluster ?? defaults?.cluster ?? LOCAL_CLUSTER, defaults };
}

function codeFrom(
  { code, link = [], onCluster }: ProjectOptions,
  defaults: ProjectDefaults | null,
): JobRequestInput['code'] {
  const isHere = code && !onCluster && existsSync(code);
  const named = code
    ? ({ side: isHere ? 'computer' : 'cluster', folder: isHere ? resolve(code) : code, links: [] } as const)
    : undefined;
  const chosen = code === undefined ? defaults?.code : named;
  if (!chosen && link.length > 0)
    throw problem('invalid', '--link has no snapshot to be part of.', 'Add --code FOLDER.');
  if (!chosen) return undefined;
  const inherited = chosen.folder === defaults?.code?.folder ? defaults.code.links : [];
  // As in a terminal, the job starts in the folder that it was submitted from.
  const inside = relative(chosen.folder, process.cwd()).replaceAll(sep, '/');
  return {
    ...chosen,
    links: [...new Set([...inherited, ...link])],
    subfolder: chosen.side === 'computer' && staysInside(inside) ? inside : undefined,
  };
}

/** Adds the snapshot, and the project's defaults for what neither the options nor the script say. */
export async function withProject(
  api: Api,
  { cluster, defaults: here }: Awaited<ReturnType<typeof projectHere>>,
  request: JobRequestInput,
  options: ProjectOptions,
): Promise<JobRequestInput> {
  const { source, script, workdir, modules = [], resources = {} } = request;
  const defaults =
    options.project && source?.side === 'cluster'
      ? await api.readProject({ cluster, folder: source.folder })
      : here;
  const code = codeFrom(options, defaults);
  if (!defaults) return { ...request, code };
  if (defaults.cluster && defaults.cluster.toLowerCase() !== cluster.toLowerCase()) {
    printNotice(`${defaults.path} is for ${defaults.cluster}, so only its code and links are used.`);
    return { ...request, code };
  }
  const { script: written } = await api.readFields({ cluster, script });
  printNotice(`Using ${defaults.path}.`);
  return {
    ...request,
    code,
    workdir: workdir ?? defaults.workdir,
    createWorkdir: request.createWorkdir ?? (workdir === undefined && defaults.workdir !== undefined),
    modules: [...new Set([...defaults.modules, ...modules])],
    resources: overrideResources(
      unlessWritten(defaults.resources, written?.isNative || options.isTranslated ? written : null),
      resources,
    ),
  };
}
