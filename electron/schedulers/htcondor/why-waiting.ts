import type { WaitDetails } from '../../../shared/model/job.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { plural } from '../../../shared/format/words.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Handle, Target } from '../scheduler.ts';
import { amongClusters, LABEL } from './commands.ts';

const CONDITIONS: [RegExp, string][] = [
  [/JobdeckAwaits/, 'It waits for its parents; DAGMan lets it go once they are done.'],
  [/JobdeckStartAt/, 'Its start time has not come.'],
  [/^TARGET\.Memory >=/, 'No slot has as much memory free as it asks for.'],
  [/^TARGET\.Cpus >=/, 'No slot has as many CPUs free as it asks for.'],
  [/^TARGET\.GPUs >=/i, 'No slot has as many GPUs free as it asks for.'],
  [/^TARGET\.Disk >=/, 'No slot has as much disk free as it asks for.'],
  [
    /FileSystemDomain/,
    'No slot shares the login node’s files. Stage the job’s files, or set “Shared file system” to no in the cluster’s settings.',
  ],
];

function findingsIn(analysis: string): string[] {
  const unmet = Array.from(
    analysis.matchAll(/^\[\d+\] +(?:0|never) +(?!\[)(.+)$/gm),
    ([, condition = '']) =>
      CONDITIONS.find(([pattern]) => pattern.test(condition))?.[1] ??
      `No slot meets the condition ${condition.trim()}.`,
  );
  if (unmet.length > 0) return [...new Set(unmet)];
  const counts = Array.from(
    analysis.matchAll(/^ +([1-9]\d*) ((?:are|reject|match) .*?)\s*$/gm),
    ([, count, what = '']) => `${count} ${what.replaceAll("'", '’')}`,
  );
  const total = /Of (\d+) (machine|slot)s/.exec(analysis);
  return total && counts.length > 0
    ? [`Of ${plural(Number(total[1]), total[2]!)}: ${counts.join('; ')}.`]
    : [];
}

export function whyWaiting(_: Target, { schedulerId }: Handle): Query<WaitDetails> {
  const idle = `${amongClusters([schedulerId])} && JobStatus == 1`;
  return {
    purpose: 'Ask why a job is waiting',
    script: commandLine(['condor_q', '-better-analyze', '-limit', 1, '-constraint', idle]),
    timeoutSeconds: 120,
    schedulerCalls: 1,
    parse: (output) => ({
      estimatedStartAt: null,
      findings: findingsIn(requireSuccess(LABEL, 'condor_q', output)),
    }),
  };
}
