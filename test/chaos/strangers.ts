// Held jobs from a terminal, which take the ids of jobs that the controller has lost. Nothing may happen to them.

export async function submitStrangers(lab, count) {
  const sbatch = 'sbatch --parsable --hold --job-name=stranger --output=/dev/null --wrap=true';
  return (await lab.terminal(`for _ in $(seq ${count}); do ${sbatch} || exit; done`)).split('\n');
}

export async function touchedStrangers(lab, ids) {
  const lines = (await lab.admin('squeue', '--noheader', '--name=stranger', '--format=%A %r')).split('\n');
  return ids.filter((id) => !lines.includes(`${id} JobHeldUser`));
}
