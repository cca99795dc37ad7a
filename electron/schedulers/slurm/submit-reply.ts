import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { type Refusal, refusalOrDoubt, submitComplaint } from '../refusals.ts';
import { COMMUNICATION_FAULT } from './commands.ts';

const SUBMIT_LIMIT = /(Max|Grp)Submit\w*Limit|MaxSubmitJobs?Per/;

const FOLLOW_SITE = 'Follow the site’s message, or ask the cluster’s support.';
/** The controller's verdict, as sbatch words it with and without --test-only. */
const VERDICT = '(Batch job submission failed|allocation failure): ';

const REFUSALS: Refusal[] = [
  [/cli_filter plugin terminated with error/, FOLLOW_SITE],
  [/Time limit specification required/, 'Give a walltime.', 'walltimeSeconds'],
  [/QOSMinGRES/, 'Ask for at least as many GPUs as the QOS requires, or choose another partition.', 'gpus'],
  [
    /QOSMin[A-Z]/,
    'Ask for at least what the QOS requires; `sacctmgr show qos format=Name,MinTRES` lists it.',
  ],
  [
    /partition configuration not available/,
    'Fit the request to the partition’s limits, which `scontrol show partition` lists, or choose another.',
    'queue',
  ],
  [
    /invalid partition|no partition specified/i,
    'Choose one of the cluster’s partitions; `sinfo -s` lists them.',
    'queue',
  ],
  [
    /invalid account/i,
    'Choose an account of yours that may use this partition; `sshare -U` lists them.',
    'account',
  ],
  [/not permitted to use this partition|partition not available/i, 'Choose another partition.', 'queue'],
  [/invalid qos/i, 'Choose a QOS (--qos) that your account may use in this partition, or none.', 'qos'],
  [
    /reservation is invalid|access denied to requested reservation|reservation (is )?not usable/i,
    'Choose a reservation that is open to you; `scontrol show reservation` lists them.',
    'reservation',
  ],
  [/invalid feature/i, 'Choose among the nodes’ features; `sinfo -o %f` lists them.', 'constraint'],
  [
    /unrecognized option .--image/,
    'This cluster has no Shifter. Use an Apptainer image instead.',
    'shifterImage',
  ],
  [
    /time limit is invalid|MaxWallDuration/i,
    'Ask for a shorter walltime, or a partition that allows more.',
    'walltimeSeconds',
  ],
  [
    /memory specification can not be satisfied/i,
    'Ask for less memory, or a partition with larger nodes.',
    'memoryMb',
  ],
  [
    /invalid generic resource|invalid (TRES|gres)/i,
    'Check the number and type of GPUs, and choose a partition that has them.',
    'gpus',
  ],
  [
    /node configuration is not available|more processors requested|node count specification invalid/i,
    'Ask for fewer CPUs or GPUs or less memory, or choose another partition.',
  ],
  [
    /violates accounting\/QOS policy/i,
    'Lower the request to fit your account’s limits; `sacctmgr show qos` lists them.',
  ],
  [
    /invalid job array/i,
    'Keep the indexes below the site’s MaxArraySize (`scontrol show config`).',
    'script',
  ],
  [
    /job dependency problem/i,
    'Check the ids in --dependency: Slurm no longer knows one of them, or it failed.',
    'script',
  ],
  [/invalid (license|wckey|node name)/i, 'Correct that #SBATCH line.', 'script'],
  [
    /No cluster '.*' known by database/,
    'Correct the script’s --clusters line; `sacctmgr list clusters` lists them.',
    'script',
  ],
  [/access\/permission denied/i, 'Ask the cluster’s support whether you may submit this job.'],
  [
    /unrecognized option|invalid option|is ambiguous|requires an argument|invalid (--\S+|directive|numeric value)|mutually exclusive/i,
    'Correct that #SBATCH line; `sbatch --help` lists the options.',
    'script',
  ],
  [/sbatch: (command )?not found/, 'Add a setup line such as `module load slurm` to the cluster’s settings.'],
  // A site's filter may answer with any of Slurm's codes.
  [new RegExp(`${VERDICT}(Invalid|Requested) `), FOLLOW_SITE],
  // With --test-only there is no job to be in doubt about.
  [/^allocation failure: Unspecified error/m, FOLLOW_SITE],
];

/** Slurm's code for any error counts only after words of the site, as a broken exchange may give it too. */
const BY_SITE_FILTER: Refusal = [
  new RegExp(`^sbatch: error: (?!_?slurm_).*\\n[^]*${VERDICT}(Unspecified|Unknown) error`, 'm'),
  FOLLOW_SITE,
];

export function readSubmitReply({ status, stdout, stderr }: Output): SubmitOutcome {
  // A site's wrapper may print numbers of its own first, or drop --parsable.
  const accepted = [
    ...stdout.matchAll(/^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?\s*$/gm),
  ].at(-1);
  if (status === 0 && accepted?.[1])
    return { kind: 'accepted', schedulerId: accepted[1], server: accepted[2] ?? null };

  const said = submitComplaint(
    'sbatch',
    { status, stdout },
    nonEmptyLines(stderr)
      .filter((line) => !line.startsWith('Try "sbatch --help"'))
      .map((line) =>
        line.replace(
          /^sbatch: ((error|fatal): )?(Batch job submission failed: )?|^allocation failure: |\.$/g,
          '',
        ),
      ),
  );
  // Only sbatch's last word counts: it may have failed to reach one controller and then been refused by another.
  const transient = COMMUNICATION_FAULT.test(
    nonEmptyLines(stderr).findLast((line) => /^(sbatch|allocation failure):/.test(line)) ?? '',
  );
  if (status === 0 || transient) return { kind: 'unclear', reason: said, transient };
  if (SUBMIT_LIMIT.test(stderr)) return { kind: 'over-limit', reason: said };
  const refusals = COMMUNICATION_FAULT.test(stderr) ? REFUSALS : [...REFUSALS, BY_SITE_FILTER];
  return refusalOrDoubt('Slurm', refusals, stderr, said);
}
