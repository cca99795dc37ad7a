import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { type Refusal, refusalOrDoubt, submitComplaint } from '../refusals.ts';
import { LABEL } from './commands.ts';
import { NO_GATE } from './gate.ts';

const COMMUNICATION_FAULT =
  /find address|Failed to connect|CEDAR:|SECMAN:|timed out|Connection (closed|reset)/i;
const MEND_LINE = 'Correct that line of the submit description or options.';

const REFUSALS: Refusal[] = [
  [
    new RegExp(NO_GATE),
    'Submit the job once its parents have ended, or ask the pool’s support about DAGMan.',
    'after',
  ],
  [
    /Parse error in expression:\s*Requirements/,
    'Write a ClassAd expression, such as OpSys == "LINUX".',
    'constraint',
  ],
  [
    /Invalid accounting_group/,
    'Choose one of the pool’s groups; `condor_userprio -allusers` lists them.',
    'account',
  ],
  [/ERROR: No such directory/, 'Create that folder, or choose another.', 'workdir'],
  [/MAX_JOBS_PER_SUBMISSION/, 'Lower “Jobs per submission” in the cluster’s settings, or queue fewer jobs.'],
  [
    /late materialization is (not allowed|disabled)|does not support late materialization/i,
    'This pool has no throttles. Leave the throttle out.',
    'sweep',
  ],
  [/ERROR: (Can't open|Executable file)/i, 'Correct that path.', 'script'],
  [
    /ERROR: (on Line \d+|Parse error|I don't know about|Failed to parse)|ERROR: .*(invalid|must (be|eval)|not allowed)/i,
    MEND_LINE,
    'script',
  ],
  // The second line is the site's own reason. Without one, the answer to the commit may just have been lost.
  [/Failed to commit job submission[^]*ERROR: \S/, 'Change the request to meet that rule of the pool.'],
  [/condor_submit: (command )?not found/, 'Add a setup line that loads HTCondor to the cluster’s settings.'],
];

export function readSubmitReply({ status, stdout, stderr }: Output): SubmitOutcome {
  // A site's wrapper may drop -terse.
  const accepted = [
    ...stdout.matchAll(/^(?:(\d+)\.\d+ - \1\.\d+|\d+ job\(s\) submitted to cluster (\d+)\.)\s*$/gm),
  ].at(-1);
  const schedulerId = accepted?.[1] ?? accepted?.[2];
  if (status === 0 && schedulerId) return { kind: 'accepted', schedulerId, server: null };

  const said = submitComplaint(
    'condor_submit',
    { status, stdout },
    nonEmptyLines(stderr).map((line) => line.trim().replace(/^ERROR: |\.$/g, '')),
  );
  const transient = COMMUNICATION_FAULT.test(stderr) && !stderr.includes(NO_GATE);
  if (status === 0 || transient) return { kind: 'unclear', reason: said, transient };
  if (/MAX_JOBS_(PER_OWNER|SUBMITTED)/.test(stderr)) return { kind: 'over-limit', reason: said };
  return refusalOrDoubt(LABEL, REFUSALS, stderr, said);
}
