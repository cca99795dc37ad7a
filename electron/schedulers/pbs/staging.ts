// Stage-in and stage-out by PBS itself, for nodes with a disk of their own.
// PBS deletes what it has staged when the job ends, so it is only ever given paths that belong to this one job.
import { posix } from 'node:path';
import type { Staging } from '../../../shared/model/request.ts';
import { quote } from '../../../shared/format/shell.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import type { Dialect } from './dialect.ts';
import { INDEX_TAG } from './logs.ts';
import folderFunctions from './staging-folder.sh?raw';

export interface StagingPlan {
  /** By attribute: `stagein`, `stageout` and `sandbox`. */
  attributes: Record<string, string>;
  /** Ends in the folder where the script is to run. */
  prelude: string[];
  notes: string[];
}

/** PBS has no quoting for these lists, and passes their paths to a shell. */
function checked({ label }: Dialect, path: string): string {
  if (/^[\w+=%./-]+$/.test(path)) return path;
  throw cannotExpress(
    label,
    `the staged path “${path}”`,
    'Use only letters without accents, digits and + = % . / _ - in it, or stage the folder that holds the file.',
    'staging',
  );
}

export function dataHost({ label }: Dialect, { host }: Staging, { target }: PlanInput): string {
  const chosen = host ?? target.traits.dataHost;
  if (chosen && !chosen.includes('@')) return chosen;
  throw cannotExpress(
    label,
    chosen ? 'a user name for the data host' : 'staging without a data host',
    'Give the name of the host that holds the files, alone.',
    'staging',
  );
}

export function stagingPlan(
  dialect: Dialect,
  staging: Staging,
  input: PlanInput,
  workdir: string,
  isArray: boolean,
): StagingPlan {
  const { folder } = staging;
  if (folder && isArray && staging.inputs.length > 0)
    throw cannotExpress(
      dialect.label,
      'a staging folder for an array, as tasks on one node would replace each other’s links',
      'Leave the staging folder out: each task then runs in a folder of its own.',
      'staging',
    );
  if (dialect.kind === 'torque' && isArray && staging.outputs.length > 0)
    throw cannotExpress(
      dialect.label,
      'staged outputs for an array',
      'Submit each task as a job, or have the script copy its results.',
      'staging',
    );
  if (folder && !folder.startsWith('/'))
    throw cannotExpress(
      dialect.label,
      `the staging folder “${folder}”`,
      'Give its full path on the node.',
      'staging',
    );
  const host = dataHost(dialect, staging, input);
  const resolve = (path: string): { original: string; relative: string } => {
    const original = checked(
      dialect,
      posix.resolve(workdir, path.replace(/^~(?=\/)/, input.target.traits.home ?? '~')),
    );
    const relative = posix.relative(workdir, original);
    return { original, relative: /^(\.\.(\/|$)|$)/.test(relative) ? posix.basename(original) : relative };
  };
  const [inputs, outputs] = [staging.inputs.map(resolve), staging.outputs.map(resolve)];
  if (inputs.length + outputs.length === 0)
    return { attributes: {}, prelude: [`cd ${quote(workdir)} 2>/dev/null`], notes: [] };
  for (const files of [inputs, outputs]) {
    const clash = files.find(
      ({ relative }, position) => files.findIndex((file) => file.relative === relative) < position,
    );
    if (clash)
      throw cannotExpress(
        dialect.label,
        `two staged files named ${clash.relative}`,
        'Rename one, or stage their folders.',
        'staging',
      );
  }

  // PBS makes no folders, so the inputs arrive side by side, under names that start with the job's own.
  const stem = posix.join(folder ? checked(dialect, folder) : '.', `jobdeck-${input.token}`);
  const [tag, value] =
    dialect.kind === 'torque' ? ['$PBS_JOBID', '$PBS_JOBID'] : [INDEX_TAG, '$PBS_ARRAY_INDEX'];
  const own = isArray ? `${stem}-${tag}` : stem;
  // OpenPBS gives up the remaining outputs at the first that is missing, but lets a wildcard match nothing.
  // Its wildcards pass over hidden files.
  const sourceOf = (relative: string, position: number): string => {
    if (!folder) return `${own}/${relative}`;
    const name = posix.basename(relative);
    return `${own}/${position}/${dialect.kind === 'openpbs' && !name.startsWith('.') ? '*' : name}`;
  };
  const attributes = {
    stagein: inputs.map(({ original }, position) => `${own}.${position}@${host}:${original}`).join(),
    // Into the parent, or a folder that is there already would get a copy inside itself.
    stageout: outputs
      .map(
        ({ original, relative }, position) =>
          `${sourceOf(relative, position)}@${host}:${posix.dirname(original)}/`,
      )
      .join(),
    sandbox: dialect.kind === 'openpbs' && !folder ? 'PRIVATE' : '',
  };
  const place = `jd_stage="${folder ? '' : '${PBS_JOBDIR:-$HOME}/'}${stem}${isArray ? `-${value}` : ''}"`;
  const parents = (paths: string[]): string =>
    [...new Set(paths.map((path) => posix.dirname(path)))].join(' ');
  const ownFolders = `mkdir -p "$jd_stage" && cd "$jd_stage" && mkdir -p ${parents([...inputs, ...outputs].map(({ relative }) => `./${relative}`))} || exit`;
  if (!folder)
    return {
      attributes,
      prelude: [
        place,
        ownFolders,
        ...inputs.map(({ relative }, position) => `ln -sfn "$jd_stage.${position}" ./${relative} || exit`),
        'export PBS_O_WORKDIR=$PWD',
      ],
      notes: ['The job runs in a folder of its own on the node, which holds the staged inputs.'],
    };

  const atExit = [
    ...outputs.map(({ original }, position) => `jd_collect ${original} "$jd_stage/${position}"`),
    ...inputs.map(({ original }, position) => `jd_unlink_input ${original} "$jd_stage.${position}"`),
  ];
  return {
    attributes,
    prelude: [
      place,
      'mkdir -p "$jd_stage" || exit',
      ...fillShell(folderFunctions, { workdir: quote(workdir), stagingFolder: posix.dirname(stem) }).split(
        '\n',
      ),
      // An earlier job's folder may be in use, but a script that appends to its file would bring old lines back.
      ...outputs.map(({ original }) => `[ ! -f ${original} ] || jd_set_aside ${original}`),
      ...inputs.map(({ original }, position) => `jd_link_input ${original} "$jd_stage.${position}" || exit`),
      `mkdir -p ${quote(workdir)} ${parents(outputs.map(({ original }) => original))} && cd ${quote(workdir)} && jd_mark_start || exit`,
      `trap ${quote(atExit.join('; '))} EXIT`,
    ],
    notes: [],
  };
}
