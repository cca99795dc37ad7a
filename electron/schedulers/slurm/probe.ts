import type { Query } from '../../../shared/shell.ts';
import { BRIEFLY } from '../briefly.ts';
import type { Installation } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, requireAnswer } from './commands.ts';

// The controller and accounting are asked side by side, and a trait is printed only if its source answered.
// `ping` fails at once where the others would retry for 9 s.
const SCRIPT = `command -v squeue >/dev/null || exit 0
sbatch --version || exit
${CLEAN_ENVIRONMENT}
${BRIEFLY}
if jd_briefly scontrol ping | grep -q ' is UP'; then
  jd_briefly scontrol show config | grep -E '^(ClusterName|MaxArraySize|SchedulerParameters) '
  partitions=$(jd_briefly sinfo --all --noheader --format=%P) &&
    echo "defaultPartition = \${SBATCH_PARTITION:-$(echo "$partitions" | sed -n 's/[*]$//p')}"
fi &
if [ -n "$SBATCH_ACCOUNT" ]; then
  echo "defaultAccount = $SBATCH_ACCOUNT"
elif account=$(jd_briefly sacctmgr --noheader --parsable2 show user "$(id -un)" format=DefaultAccount); then
  echo "defaultAccount = $account"
  [ -z "$account" ] && recent=$(jd_briefly sacct --allocations --noheader --parsable2 --user="$(id -u)" \\
    --starttime=now-14days --format=Submit,Account) &&
    echo "recentAccount = $(echo "$recent" | sort -n | sed -n 's/^[0-9]*|\\(.\\)/\\1/p' | tail -n 1)"
fi
wait`;

function traitsIn(stdout: string): Installation['traits'] {
  const printed = (name: string): string | undefined =>
    new RegExp(`^${name} *= (\\S*)$`, 'm').exec(stdout)?.[1];
  const arraySize = Number(printed('MaxArraySize'));
  // A site may allow high indexes but fewer tasks.
  const maxTasks = Number(/max_array_tasks=(\d+)/.exec(stdout)?.[1] ?? Infinity);
  const traits = {
    clusterName: printed('ClusterName'),
    maxArraySize: Number.isNaN(arraySize) ? undefined : String(Math.min(arraySize, maxTasks + 1)),
    defaultPartition: printed('defaultPartition'),
    defaultAccount: printed('defaultAccount'),
    recentAccount: printed('recentAccount'),
  };
  return Object.fromEntries(
    Object.entries(traits).filter((trait): trait is [string, string] => trait[1] !== undefined),
  );
}

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for Slurm',
    script: SCRIPT,
    parse: (output) => {
      const version = /^slurm\S* (\d[\d.]*)/m.exec(requireAnswer('sbatch', output))?.[1];
      return version ? { version, traits: traitsIn(output.stdout) } : null;
    },
  };
}
