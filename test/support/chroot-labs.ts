import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** One instance of test/lab/sge-lab, condor-lab or newer-slurm-lab. Its user is grace, and its disk is not ours. */
function chrootLab(name, root, sshPort) {
  const script = join(import.meta.dirname, '..', 'lab', name);
  const env = { ...process.env, LAB_ROOT: root, LAB_PORT: String(sshPort) };
  const control = async (...args) =>
    (await run('bash', [script, ...args], { env, maxBuffer: 2 ** 28 })).stdout.trim();
  /** Runs a line of shell as the lab's user, as they would in a terminal. */
  const terminal = (command) => control('ssh', command);
  return {
    root,
    connection: { kind: 'ssh', host: name, sshConfigFile: `${root}.state/ssh_config` },
    control,
    terminal,
    /** Runs a line of shell as the lab's administrator. */
    admin: (command) => control('root', 'bash', '-ec', command),
    /** A new folder of the lab's user. */
    workdir: () => terminal('mkdir -p ~/tests && mktemp -d ~/tests/XXXXXXXX'),
    /** Where we find a path of the lab's. */
    onOurDisk: (path) => join(root, path),
  };
}

/** The labs that `npm test` starts. Test files share them, so none may break or reconfigure their daemons. */
export const sgeLab = chrootLab('sge-lab', '/tmp/jobdeck-lab-sge', 2202);
export const condorLab = chrootLab('condor-lab', '/tmp/jobdeck-lab-condor', 2203);
export const newerSlurmLab = chrootLab('newer-slurm-lab', '/tmp/jobdeck-lab-newer-slurm', 2200);

/** An empty lab for one test file, which may do to it what it likes. Each takes a port of its own from 2204 to 2209. */
export function ownChrootLab(name, sshPort) {
  const lab = chrootLab(name, `/tmp/jobdeck-lab-${sshPort}`, sshPort);
  const stop = async () => {
    await lab.control('down');
    for (const folder of [lab.root, `${lab.root}.state`]) rmSync(folder, { recursive: true, force: true });
  };
  return {
    ...lab,
    async start() {
      // An interrupted run may have left it up.
      await stop();
      await lab.control('up');
    },
    stop,
  };
}
