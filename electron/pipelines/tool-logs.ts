// Finds the tools' own logs on a cluster, and reads what has been added to them.
import { posix } from 'node:path';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { type FolderWork, unlessHung } from '../queries/hung-folders.ts';
import type { LogFacts } from '../store/pipeline-store.ts';
import { NEXTFLOW_LINES, NextflowLog } from './nextflow-log.ts';
import type { RunLog } from './run-log.ts';
import { SNAKEMAKE_LINES, SnakemakeLog } from './snakemake-log.ts';
import functions from './tool-logs.sh?raw';

const FORMATS = {
  snakemake: { Reader: SnakemakeLog, lines: SNAKEMAKE_LINES },
  nextflow: { Reader: NextflowLog, lines: NEXTFLOW_LINES },
};

const BYTES_PER_COMMAND = 8 * 1024 * 1024;
/** What is left waits for the next poll. */
const COMMANDS_PER_LOOK = 32;
const KEEP_UNLISTED_MS = 3_600_000;

interface Listed {
  tool: keyof typeof FORMATS;
  key: string;
  folder: string;
  path: string;
  size: number;
}

export interface ToolLog extends Listed {
  reader: RunLog;
  /** How far it has been read. */
  offset: number;
  /** The size that has been dealt with, which may end in half a line. */
  seenSize: number;
  listedAt: number;
  /** Zero until it has been seen to grow. */
  grewAt: number;
}

export const hasLog = (tool: string): boolean => Object.hasOwn(FORMATS, tool);

export function factsOf({ key, path, reader }: ToolLog): LogFacts {
  return { key, path, submitted: reader.claims.size, ...reader.facts() };
}

/** Runs the functions of tool-logs.sh in users' folders, any of which may hang. */
export async function runInFolders(
  { link }: Pick<ClusterContext, 'link'>,
  purpose: string,
  parts: FolderWork[],
): Promise<string> {
  if (parts.length === 0) return '';
  // Each probe is a process, and it is a whole file system that hangs.
  const tops = parts.map((part) => ({
    ...part,
    folders: part.folders.map((folder) => folder.split('/', 4).join('/')),
  }));
  const script = [withoutComments(functions), ...unlessHung(tops)].join('\n');
  return (await link.run({ purpose, script, maxBytes: 4 * BYTES_PER_COMMAND })).stdout;
}

/** The logs of one cluster. After a restart, those that still matter are read again from their start. */
export class ToolLogs {
  readonly #logs = new Map<string, ToolLog>();

  /** The logs in these folders that were written to in the last `days`. */
  async read(cluster: Pick<ClusterContext, 'link'>, folders: string[], days: number): Promise<ToolLog[]> {
    const now = Date.now();
    const logs = (await this.#list(cluster, folders, days)).map((listed) => {
      const known = this.#logs.get(listed.key);
      const log =
        known && known.size <= listed.size
          ? Object.assign(known, listed, known.size < listed.size && { grewAt: now }, { listedAt: now })
          : {
              ...listed,
              reader: new FORMATS[listed.tool].Reader(),
              offset: 0,
              seenSize: 0,
              listedAt: now,
              grewAt: 0,
            };
      this.#logs.set(log.key, log);
      return log;
    });
    for (const { key, listedAt } of this.#logs.values())
      if (now - listedAt > KEEP_UNLISTED_MS) this.#logs.delete(key);
    for (let round = 0; round < COMMANDS_PER_LOOK; round++) if (!(await this.#readOn(cluster, logs))) break;
    return logs;
  }

  async #list(cluster: Pick<ClusterContext, 'link'>, folders: string[], days: number): Promise<Listed[]> {
    const stdout = await runInFolders(
      cluster,
      'Look for the logs of Snakemake and Nextflow',
      folders.map((folder, label) => ({
        label,
        folders: [folder],
        lines: [commandLine(['jd_list_logs', label, folder, days])],
      })),
    );
    const found = new Map<string, Listed>();
    for (const [, position, tool, key, size, name] of stdout.matchAll(
      /^log (\d+) (snakemake|nextflow) (\S+) (\d+) (.+)$/gm,
    )) {
      const folder = folders[Number(position)];
      // A copy of a project has a copy of its log, which has stopped growing.
      if (folder && Number(size) > (found.get(key!)?.size ?? 0))
        found.set(key!, {
          tool: tool as Listed['tool'],
          key: key!,
          folder,
          path: posix.join(folder, name!),
          size: Number(size),
        });
    }
    return [...found.values()];
  }

  /** Whether it got any further. */
  async #readOn(cluster: Pick<ClusterContext, 'link'>, logs: ToolLog[]): Promise<boolean> {
    let room = BYTES_PER_COMMAND;
    const pieces = logs.flatMap((log) => {
      const bytes = log.seenSize < log.size ? Math.min(room, log.size - log.offset) : 0;
      room -= bytes;
      return bytes > 0 ? { log, bytes } : [];
    });
    const stdout = await runInFolders(
      cluster,
      'Read the logs of Snakemake and Nextflow',
      pieces.map(({ log: { tool, folder, path, offset }, bytes }, label) => ({
        label,
        folders: [folder],
        lines: [commandLine(['jd_read_log', label, path, offset, bytes, FORMATS[tool].lines])],
      })),
    );
    let lines: string[] = [];
    let hasRead = false;
    for (const line of stdout.split('\n')) {
      if (line.startsWith(':')) lines.push(line.slice(1));
      const [, position, rest] = /^rest (\d+) (\d+)$/.exec(line) ?? [];
      if (!position) continue;
      const { log, bytes } = pieces[Number(position)]!;
      for (const whole of lines) log.reader.take(whole);
      log.seenSize = log.offset + bytes;
      // A line that fills a whole command is none of ours.
      log.offset += Number(rest) === BYTES_PER_COMMAND ? bytes : bytes - Number(rest);
      [lines, hasRead] = [[], true];
    }
    return hasRead;
  }
}
