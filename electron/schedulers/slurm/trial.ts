import { commandLine, type Query, quote } from '../../../shared/shell.ts';
import { readTrial } from '../answers.ts';
import { instantOf } from '../rows.ts';
import type { PlanInput, Trial } from '../scheduler.ts';
import { plan } from './plan.ts';
import { readSubmitReply } from './submit-reply.ts';

export function trial(input: PlanInput): Query<Trial> {
  const { argv, header, unset } = plan(input);
  const flags = argv.slice(1, argv.indexOf(input.wrapperPath));
  const script = ['#!/bin/bash', ...header, 'true', ''].join('\n');
  return {
    purpose: 'Show the job to Slurm without submitting it',
    script: [
      // The estimate comes in epoch seconds. TZ stays, as a --begin in the script is read in the user's zone.
      'export SLURM_TIME_FORMAT=%s',
      commandLine(['unset', ...unset]),
      // The working folder may be yet to be made.
      `cd ${quote(input.workdir)} 2>/dev/null`,
      `printf %s ${quote(script)} | ${commandLine(['sbatch', '--test-only', ...flags])}`,
    ].join('\n'),
    schedulerCalls: 1,
    parse: (output) => ({
      ...readTrial('Slurm', 'sbatch --test-only', output, readSubmitReply),
      estimatedStartAt: instantOf(/ to start at (\d+) /.exec(output.stderr)?.[1]),
    }),
  };
}
