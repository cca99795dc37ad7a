// What is asked about one job, when the user wants to know.
import type { WaitDetails } from '../../../shared/job.ts';
import { MAX_SCRIPT_BYTES } from '../../../shared/request.ts';
import { type Query, quote } from '../../../shared/shell.ts';
import { requireSuccess } from '../answers.ts';
import type { Handle, Target } from '../scheduler.ts';
import { LABEL, PLAIN_OUTPUT, section, sectionOf } from './commands.ts';
import { detailsById, errorOf } from './details.ts';
import { obstaclesIn } from './obstacles.ts';
import { timeOf } from './values.ts';

const MAX_FINDINGS = 12;

/** `-w v` tries the job on an empty cluster, and `-w p` on the cluster as it is. Neither changes it. */
export function whyWaiting(_: Target, { schedulerId }: Handle): Query<WaitDetails> {
  const id = quote(schedulerId ?? '');
  return {
    purpose: 'Ask why a job is waiting',
    script: [
      PLAIN_OUTPUT,
      `job=$(qstat -j ${id} 2>&1) || case $job in *'do not exist'*) exit 0 ;; *) echo "$job" >&2; exit 1 ;; esac`,
      `${section('job')}; echo "$job" | grep -v '^env_list'`,
      `${section('empty')}; qalter -w v ${id} 2>&1`,
      `${section('present')}; qalter -w p ${id} 2>&1`,
      `${section('now')}; date +%s`,
    ].join('\n'),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: 3,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const job = detailsById(sectionOf(stdout, 'job')).get(schedulerId ?? '') ?? {};
      const startAt = timeOf(job.execution_time) ?? 0;
      const isEarly = startAt > Number(sectionOf(stdout, 'now')) * 1000;
      const isImpossible = sectionOf(stdout, 'empty').includes('no suitable queues');
      const analysis = sectionOf(stdout, isImpossible ? 'empty' : 'present');
      const error = errorOf(job);
      const parents = job.jid_predecessor_list;
      const findings = [
        ...(error ? [`It is in an error state: ${error}. Mend the cause, then clear the error.`] : []),
        ...(parents ? [`It waits for these jobs to end: ${parents}.`] : []),
        ...(isEarly ? ['The start time that it asks for has not come.'] : []),
        ...(isImpossible
          ? ['No queue could run it even if the cluster were empty. Cancel it and ask for less.']
          : []),
        ...obstaclesIn(
          `${analysis.includes('verification: found') ? '' : analysis}\n${isImpossible ? '' : (job.scheduling_info ?? '')}`,
        ),
      ];
      return {
        estimatedStartAt: isEarly ? startAt : null,
        findings: [...new Set(findings)].slice(0, MAX_FINDINGS),
      };
    },
  };
}

/** No command prints it, but where the nodes' spool is shared, a running job's copy can be read. */
export function fetchScript({ traits }: Target, { schedulerId }: Handle): Query<string | null> {
  return {
    purpose: 'Fetch a job’s script',
    script: `for copy in ${quote(traits.spoolFolder ?? '')}/*/job_scripts/${quote(schedulerId ?? '')}; do cat "$copy" && break; done 2>/dev/null; true`,
    maxBytes: 4 * MAX_SCRIPT_BYTES,
    parse: ({ stdout }) => stdout || null,
  };
}
