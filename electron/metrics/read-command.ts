// The one command that reads the results, samples and logs of some runs.
import { posix } from 'node:path';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { randomKey } from '../../shared/model/request.ts';
import { type ClusterContext, submissionDirectory } from '../jobs/cluster-context.ts';
import { hungIn, unlessHung } from '../queries/hung-folders.ts';
import type { Run } from '../jobs/runs.ts';
import { LATER_WRITES_FUNCTION } from '../logs/later-writes.ts';
import { sampleFiles } from '../usage/sampler.ts';
import functions from './read.sh?raw';
import { MAX_RESULTS_BYTES, resultsName } from './results.ts';

const MAX_SAMPLE_BYTES = 128 * 1024;

export interface WantedLog {
  stream: 'stdout' | 'stderr';
  path: string;
  /** As `laterWritesTo` gives it. */
  laterFrom: string;
  offset: number;
  keepBytes: number;
  scanBytes: number;
}

export interface Wanted {
  run: Run;
  /** Null reads only its results. */
  logs: WantedLog[] | null;
}

export interface Section {
  /** `results`, `samples`, `stdout` or `stderr`; or `later` for a log that another job may have written. */
  kind: string;
  header: string[];
  text: string;
}

function ownFiles({ run: { job, part, task }, logs }: Wanted, label: number): (string | number)[][] {
  if (!job.own) return [];
  const { folder, request } = job.own;
  const samples = sampleFiles(submissionDirectory(folder, part.submission), task);
  return [
    ['jd_small_file', label, 'results', MAX_RESULTS_BYTES + 1, `${folder}/${resultsName(request, task)}`],
    ...(logs ? [['jd_small_file', label, 'samples', MAX_SAMPLE_BYTES, ...samples]] : []),
  ];
}

/** The sections of each run; null for one whose log lies in a folder that hangs. */
export async function readSections(cluster: ClusterContext, wanted: Wanted[]): Promise<(Section[] | null)[]> {
  // No log can hold this by chance.
  const mark = `jd${randomKey()}`;
  const parts = wanted.map((one, label) => ({
    label,
    folders: (one.logs ?? []).map(({ path }) => posix.dirname(path)),
    lines: [
      ...ownFiles(one, label),
      ...(one.logs ?? []).map(({ stream, path, laterFrom, offset, keepBytes, scanBytes }) => [
        'jd_log',
        label,
        stream,
        path,
        laterFrom,
        offset,
        keepBytes,
        scanBytes,
      ]),
      // What follows must not run on into a file's last line.
      ['printf', '\\n%s\\n', `${mark} - end`],
    ].map((words) => commandLine(words)),
  }));
  const { stdout } = await cluster.link.run({
    purpose: 'Read the usage, numbers and results of jobs',
    script: [
      `jd_section=${mark}`,
      LATER_WRITES_FUNCTION,
      withoutComments(functions),
      ...unlessHung(parts),
    ].join('\n'),
    timeoutSeconds: 180,
    maxBytes: 128 * 1024 * 1024,
  });
  const [first, ...pieces] = stdout.split(`\n${mark} `);
  const sections = Map.groupBy(
    pieces.map((piece) => {
      const end = piece.indexOf('\n');
      const [label, kind = '', ...header] = piece.slice(0, end).split(' ');
      return { label, kind, header, text: piece.slice(end + 1) };
    }),
    ({ label }) => label,
  );
  const hung = hungIn([first, ...(sections.get('-') ?? []).map(({ text }) => text)].join('\n'));
  return wanted.map((_, label) => (hung.has(String(label)) ? null : (sections.get(String(label)) ?? [])));
}
