import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { dryRunScript, readDryRun } from '../dry-run.ts';
import type { DryRun, PlanInput } from '../scheduler.ts';
import { LABEL } from './commands.ts';
import { plan } from './plan.ts';
import { readSubmitReply } from './submit-reply.ts';

export function dryRun(input: PlanInput): Query<DryRun> {
  const { argv, header } = plan(input);
  const script = ['#!/bin/bash', ...header, 'true', ''].join('\n');
  return {
    purpose: 'Show the job to Grid Engine without submitting it',
    script: dryRunScript(input.workdir, script, commandLine([...argv.slice(0, -1), '-w', 'v'])),
    schedulerCalls: 1,
    parse: (output) => readDryRun(LABEL, 'qsub -w v', output, readSubmitReply),
  };
}
