import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quote } from '../../shared/format/shell.ts';

const run = promisify(execFile);
const SCRIPT = join(import.meta.dirname, '..', 'lab', 'slurm-lab');

/** One instance of test/lab/slurm-lab. Several can run side by side. */
export function labAt(folder, sshPort, portBase) {
  const env = {
    ...process.env,
    LAB_DIR: folder,
    LAB_SSH_PORT: String(sshPort),
    LAB_PORT_BASE: String(portBase),
  };
  const sshConfigFile = join(folder, 'ssh', 'config');
  const slurmConf = join(folder, 'etc', 'slurm.conf');
  const asUser = (command) =>
    run(
      'setpriv',
      [
        '--reuid=ada',
        '--regid=ada',
        '--init-groups',
        '--reset-env',
        'env',
        `SLURM_CONF=${slurmConf}`,
        'bash',
        '-c',
        `cd; ${command}`,
      ],
      { maxBuffer: 2 ** 28 },
    );
  /** Runs a command as the lab's user, as they would in a terminal. Signing in for it would cost ten times as much. */
  const terminal = async (command) => (await asUser(command)).stdout.trim();
  return {
    folder,
    sshPort,
    sshConfigFile,
    identityFile: join(folder, 'ssh', 'id_ed25519'),
    connection: { kind: 'ssh', host: 'lab', sshConfigFile },
    asUser,
    terminal,
    /** Runs a Slurm command as the administrator. */
    admin: async (program, ...args) => {
      const { stdout } = await run(program, args, {
        env: { ...env, SLURM_CONF: slurmConf },
        maxBuffer: 2 ** 28,
      });
      return stdout.trim();
    },
    control: (...args) => run('bash', [SCRIPT, ...args], { env }),
    /** A new folder of the lab's user. */
    workdir: () => terminal('mkdir -p ~/tests && mktemp -d ~/tests/XXXXXXXX'),
    sbatch: (...args) =>
      terminal(`mkdir -p ~/tests && cd ~/tests && sbatch --parsable ${args.map(quote).join(' ')}`),
  };
}

/** The lab that `npm test` starts. Test files share it and its user, so none may break its daemons. */
export const lab = labAt(
  process.env.LAB_DIR ?? '/tmp/jobdeck-lab',
  Number(process.env.LAB_SSH_PORT ?? 2201),
  Number(process.env.LAB_PORT_BASE ?? 16_817),
);
