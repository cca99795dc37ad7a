import type { WaitDetails } from '../../../shared/model/job.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { LABEL, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import { detailsById, errorOf } from './details.ts';
import { obstaclesIn } from './obstacles.ts';
import { timeOf } from './values.ts';
import template from './why-waiting.sh?raw';

const MAX_FINDINGS = 12;

export function whyWaiting(_: Target, { schedulerId }: Handle): Query<WaitDetails> {
  const id = quote(schedulerId ?? '');
  return {
    purpose: 'Ask why a job is waiting',
    script: fillShell(template, { environment: PLAIN_OUTPUT, id }),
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
        parentIds: parents?.split(',') ?? [],
      };
    },
  };
}
