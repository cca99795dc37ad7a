import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fromCondaForge } from '../../support/conda-forge.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const APPTAINER = fromCondaForge('apptainer', 'apptainer');

/** An image of this machine's own shell and a few tools, so that no registry is needed. */
const BUILD_IMAGE = `
  mkdir -p root/{bin,etc} && touch root/etc/{passwd,group} && echo inside >root/etc/mark
  for program in $(type -P bash sh cat sleep); do
    cp $program root/bin && cp --parents $(ldd $program | grep -o '/[^ ]*') root
  done
  apptainer --silent build 'my image.sif' root`;
// Where users may not open /dev/fuse, Apptainer unpacks an image rather than mounting it.
const SETUP = `export PATH=$PATH:${APPTAINER.prefix}/bin APPTAINER_UNSQUASH=1 APPTAINER_SILENT=1`;

describe.skipIf(!APPTAINER.isAvailable)('with Apptainer from conda-forge', () => {
  const app = engineOnLab({ setup: SETUP });
  let apptainerImage;

  beforeAll(async () => {
    await APPTAINER.install();
    const { path } = app.newFolder();
    await lab.terminal(`${SETUP}; cd ${path}; ${BUILD_IMAGE}`);
    apptainerImage = join(path, 'my image.sif');
    await app.api.addCluster({
      name: 'workstation',
      scheduler: 'direct',
      settings: { connection: lab.connection, setup: SETUP, jobsFolder: join(path, 'jobs') },
    });
  });

  describe.concurrent.for(['lab', 'workstation'])('on %s', (cluster) => {
    test('the script runs in the image, with its folder, arguments, row, results and exit code', async () => {
      const { job, folder } = await app.start(
        '#!/bin/bash\necho "$(cat /etc/mark) $PWD $1 $GREETING $sample" >made\necho [1] >"$JOBDECK_RESULTS"\nexit 7\n',
        {
          args: ['a $b'],
          environment: [{ name: 'GREETING', value: '$(hi) "x"' }],
          sweep: { columns: ['sample'], rows: [['`id` 007']] },
          resources: { apptainerImage },
        },
        cluster,
      );
      await app.reaches(job, { state: 'failed', tasks: [{ exitCode: 7 }], results: [1] });
      expect(folder.read('made')).toBe(`inside ${folder.path} a $b $(hi) "x" \`id\` 007\n`);
    });

    test('a cancel reaches the script', async () => {
      // A scheduler signals one process after another, so the script must outlast a `sleep` that is signalled first.
      const script = `#!/bin/bash\ntrap 'echo told >stopped; exit' TERM\n: >ready\nfor _ in {1..150}; do sleep 1 & wait; done\n`;
      const { job, folder } = await app.start(script, { resources: { apptainerImage } }, cluster);
      await eventually(() => folder.read('ready'));
      await app.api.cancelJobs({ ids: [job.id] });
      expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
      expect(folder.read('stopped')).toBe('told\n');
    });

    test('a missing image fails the job, and the log names it', async () => {
      const { job } = await app.start('true', { resources: { apptainerImage: 'absent.sif' } }, cluster);
      expect(await app.ended(job)).toMatchObject({ state: 'failed', exitCode: 255 });
      expect((await app.log(job)) + (await app.log(job, { stream: 'stderr' }))).toContain('absent.sif');
    });
  });
});
