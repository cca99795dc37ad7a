import type { Query } from '../../../shared/format/shell.ts';
import { dryRunScript, readDryRun } from '../dry-run.ts';
import type { DryRun, PlanInput } from '../scheduler.ts';
import { LABEL } from './commands.ts';
import { plan, SUBMIT_FILE } from './plan.ts';
import { readSubmitReply } from './submit-reply.ts';

/** Only condor_submit sees it, so the pool's own rules are not tried, and there is no estimate. */
export function dryRun(input: PlanInput): Query<DryRun> {
  const description = plan(input).files[SUBMIT_FILE]!.replace(
    /(# Written by Jobdeck\nexecutable = ).*/,
    '$1/bin/sh',
  );
  return {
    purpose: 'Show the job to HTCondor without submitting it',
    script: dryRunScript(input.workdir, description, 'condor_submit -dry-run /dev/null - >/dev/null'),
    schedulerCalls: 1,
    parse: (output) => readDryRun(LABEL, 'condor_submit -dry-run', output, readSubmitReply),
  };
}
