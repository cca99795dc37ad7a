import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { dryRunScript, readDryRun } from '../dry-run.ts';
import { instantOf } from '../rows.ts';
import type { DryRun, PlanInput } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './dry-run.sh?raw';
import { plan } from './plan.ts';
import { readSubmitReply } from './submit-reply.ts';

const ARRAY_CAVEAT =
  'Slurm’s dry run does not count an array’s tasks against the site’s limit on queued jobs. If they exceed it, the array goes in by pieces, and Jobdeck must keep running.';

export function dryRun(input: PlanInput): Query<DryRun> {
  const { argv, header, unset, indexes } = plan(input);
  const flags = argv.slice(1, argv.indexOf(input.wrapperPath));
  const script = ['#!/bin/bash', ...header, 'true', ''].join('\n');
  return {
    purpose: 'Show the job to Slurm without submitting it',
    script: fillShell(template, {
      unset: commandLine(['unset', ...unset]),
      testOnly: dryRunScript(input.workdir, script, commandLine(['sbatch', '--test-only', ...flags])),
    }),
    schedulerCalls: 1,
    parse: (output) => ({
      ...readDryRun('Slurm', 'sbatch --test-only', output, readSubmitReply),
      estimatedStartAt: instantOf(/ to start at (\d+) /.exec(output.stderr)?.[1]),
      ...(indexes && { caveat: ARRAY_CAVEAT }),
    }),
  };
}
