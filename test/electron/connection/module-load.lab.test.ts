import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { lab } from '../../support/lab.ts';
import { serverAndUser, TRANSPORTS } from '../../support/sign-in.ts';

test.concurrent.for(TRANSPORTS)(
  '%s: a scheduler behind `module load` is found with a setup line, and never mistaken for none',
  async (transport, t) => {
    const profile = `PATH=$HOME/base\nmodule() { [ "$*" = 'load slurm' ] && export PATH=/usr/bin SLURM_CONF=${lab.folder}/etc/slurm.conf; }`;
    const { server, user } = await serverAndUser(t, transport, { files: { '.bash_profile': profile } });
    mkdirSync(join(server.home, 'base'));
    for (const program of readdirSync('/usr/bin').filter((name) => !/^(squeue|sbatch)$/.test(name)))
      symlinkSync(join('/usr/bin', program), join(server.home, 'base', program));
    const add = (setup) =>
      user.api.addCluster({
        name: 'site',
        settings: { connection: { ...server.connection, transport }, setup },
      });

    t.expect(await failureOf(add())).toMatchObject({
      code: 'scheduler',
      nextStep: t.expect.stringContaining('module load slurm'),
    });
    t.expect(await add('module load slurm')).toMatchObject({ scheduler: { kind: 'slurm' }, stale: false });
  },
);
