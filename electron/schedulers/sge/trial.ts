import { commandLine, type Query, quote } from '../../../shared/shell.ts';
import { readTrial } from '../answers.ts';
import type { PlanInput, Trial } from '../scheduler.ts';
import { LABEL } from './commands.ts';
import { plan } from './plan.ts';
import { readSubmitReply } from './submit-reply.ts';

export function trial(input: PlanInput): Query<Trial> {
  const { argv, header } = plan(input);
  const script = ['#!/bin/bash', ...header, 'true', ''].join('\n');
  return {
    purpose: 'Show the job to Grid Engine without submitting it',
    script: [
      // The working folder may be yet to be made.
      `cd ${quote(input.workdir)} 2>/dev/null`,
      `printf %s ${quote(script)} | ${commandLine([...argv.slice(0, -1), '-w', 'v'])}`,
    ].join('\n'),
    schedulerCalls: 1,
    parse: (output) => readTrial(LABEL, 'qsub -w v', output, readSubmitReply),
  };
}
