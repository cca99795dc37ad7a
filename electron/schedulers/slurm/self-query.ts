// Slurm knows the wrapper as the job's script. A script that asks Slurm for its own path or text must not get the wrapper's.
import { quote } from '../../../shared/format/shell.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './self-query.sh?raw';

function asksAboutItself(script: string): boolean {
  const code = script.replace(/^\s*#.*$/gm, '');
  return (
    /\b(scontrol|squeue)\b/.test(code) && /\bcommand[=\W]|batch_script|%[.\d]*o\b|\bshow\W+job/i.test(code)
  );
}

export function selfQuery(input: PlanInput): Pick<SubmitPlan, 'programs' | 'warnings'> {
  const { request, wrapperPath, originalPath, scriptPath: copy, token } = input;
  const warnings = /^[^#\n]*\bslurm_script\b/m.test(request.script)
    ? [
        'Through Jobdeck, $0 is not called slurm_script. Test $SLURM_JOB_ID to tell whether the script runs as a job.',
      ]
    : [];
  if (!asksAboutItself(request.script)) return { warnings };
  const body = fillShell(template, {
    wrapper: quote(wrapperPath),
    original: quote(originalPath ?? copy),
    copy: quote(copy),
    mark: quote(`jd_token=${token} `),
  });
  const program = `#!/bin/bash\n${body}\n`;
  if (!originalPath && /\bCommand\b|%[.\d]*o\b/.test(request.script))
    warnings.push(
      'The script asks Slurm for its own path, but is not a file on the cluster, so it gets the path of Jobdeck’s copy. Use $SLURM_SUBMIT_DIR for its folder, or open it from the cluster.',
    );
  return { programs: { scontrol: program, squeue: program }, warnings };
}
