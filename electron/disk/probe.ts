// One question about all of a cluster's folders, which ends in time whatever they do.
import { commandLine, nonEmptyLines, type Query, withoutComments } from '../../shared/format/shell.ts';
import { fullnessesOf, type Quota } from '../../shared/model/disk.ts';
import { FOLDER_ANSWERS_WITHIN_SECONDS } from '../queries/hung-folders.ts';
import functions from './probe.sh?raw';
import { dfIn, gpfsQuotasIn, tablesIn } from './replies.ts';

export interface FolderAnswer {
  /** `slow`: `df` answered, but the quotas did not. `spared`: it was not asked, as an earlier question is stuck. */
  state: 'answered' | 'slow' | 'missing' | 'hung' | 'spared';
  /** Null if it was not asked, or its variable is not set. */
  path: string | null;
  mount: string | null;
  quotas: Quota[];
}

/** What the next question must know, so that it leaves no more stuck processes. */
export interface Caution {
  /** The process groups of the latest questions that were cut short. A site may have several login nodes. */
  groups: string[];
  /** The folders that answered in full. */
  safe: string[];
}

export const NO_CAUTION: Caution = { groups: [], safe: [] };
const KEPT_GROUPS = 8;

export interface DiskAnswer {
  folders: Map<string, FolderAnswer>;
  caution: Caution;
}

function answerIn(lines: string[], isStuck: boolean, now: number): FolderAnswer {
  const textOf = (kind: string): string =>
    lines.flatMap((line) => (line.startsWith(`${kind} `) ? line.slice(kind.length + 1) : [])).join('\n');
  const df = dfIn(textOf('space'), textOf('inodes'));
  // `quota` tells of all the user's groups, and new files here belong to the folder's.
  const tables = [...tablesIn(textOf('quota'), 'quota', now), ...tablesIn(textOf('lustre'), 'lustre', now)]
    .filter(({ owner, id }) => owner !== 'group' || id === textOf('gid'))
    .map(({ id: _id, ...quota }) => quota);
  const limited = [...tables, ...gpfsQuotasIn(textOf('gpfs'), textOf('fileset') || null, now)].filter(
    (quota) => fullnessesOf(quota).length > 0,
  );
  const unfinished = df ? 'slow' : isStuck && lines.length === 0 ? 'spared' : 'hung';
  return {
    state: lines.includes('missing') ? 'missing' : lines.includes('done') ? 'answered' : unfinished,
    path: textOf('path') || null,
    mount: /%\s+(\/.*)$/.exec(textOf('space'))?.[1] ?? null,
    quotas: [...limited, ...(df ? [df] : [])],
  };
}

/** Each folder is an absolute path, or the name of a variable that holds one. */
export function askDisks(
  folders: string[],
  { groups, safe }: Caution,
  seconds = FOLDER_ANSWERS_WITHIN_SECONDS,
): Query<DiskAnswer> {
  const first = folders.filter((folder) => safe.includes(folder));
  const ordered = [...new Set([...first, ...folders])];
  return {
    purpose: 'Read disk quotas',
    script:
      withoutComments(functions) +
      commandLine(['jd_ask_disks', seconds, groups.join(' '), first.length, ...ordered]),
    parse: ({ stdout }) => {
      const lines = nonEmptyLines(stdout);
      const isStuck = lines.includes('stuck');
      const answers = ordered.map((folder, position): [string, FolderAnswer] => {
        const prefix = `${position} `;
        const own = lines.flatMap((line) => (line.startsWith(prefix) ? line.slice(prefix.length) : []));
        return [folder, answerIn(own, isStuck, Date.now())];
      });
      const inState = (...states: FolderAnswer['state'][]): string[] =>
        answers.flatMap(([folder, { state }]) => (states.includes(state) ? folder : []));
      const group = inState('hung', 'slow').length > 0 ? stdout.match(/(?<=^group )\d+$/m) : null;
      return {
        folders: new Map(answers),
        caution: {
          groups: [...(group ?? []), ...groups].slice(0, KEPT_GROUPS),
          safe: inState('answered', 'missing'),
        },
      };
    },
  };
}
