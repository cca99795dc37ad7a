import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fromCondaForge } from '../../support/conda-forge.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { awaitFile, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';
import { freePort } from '../../support/sshd.ts';

const NTFY = fromCondaForge('ntfy', 'ntfy');

async function startNtfy() {
  await NTFY.install();
  const host = `127.0.0.1:${await freePort()}`;
  const config = join(scratchFolder(), 'server.yml');
  writeFileSync(config, `listen-http: "${host}"\nvisitor-request-limit-exempt-hosts: 127.0.0.1\n`);
  // A job waits only 3 s for it. In a session of its own, it does not share one slice of the processor with all tests.
  const server = spawn(`${NTFY.prefix}/bin/ntfy`, ['serve', '--config', config], {
    stdio: 'ignore',
    detached: true,
  });
  onTestFinished(() => server.kill());
  const address = `http://${host}/s3cr3t`;
  const messages = async () => {
    const lines = await (await fetch(`${address}/json?poll=1`)).text();
    return lines
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  };
  await eventually(messages);
  return {
    address,
    messages,
    titles: async () => (await messages()).map(({ title }) => String(title)).toSorted(),
  };
}

test.skipIf(!NTFY.isAvailable)(
  'with the engine stopped, ntfy gets one alert for each event, and no more once the engine is back',
  async () => {
    const [ntfy, workdir, app] = [await startNtfy(), await lab.workdir(), startEngine()];
    await app.api.addCluster({
      name: 'lab',
      settings: { connection: lab.connection, pollSeconds: 5, jobsFolder: join(workdir, '.jobs') },
    });
    // The lab's other jobs belong to other tests.
    await app.api.changeWebhook({
      cluster: 'lab',
      address: ntfy.address,
      service: 'ntfy',
      logLines: 1,
      includesOutside: false,
    });
    const submit = (engine, name, script, request = {}) =>
      engine.submit('lab', `#!/bin/bash\n${script}\n`, {
        name,
        workdir,
        resources: { memoryMb: 50 },
        ...request,
      });
    const jobs = [
      await submit(app, 'slow', 'trap "exit 0" TERM; sleep 600 & wait', {
        resources: { memoryMb: 50, walltimeSeconds: 60 },
      }),
      await submit(app, 'Größe', `${awaitFile('go')}; echo no such genome >&2; exit 3`),
      await submit(app, 'unwanted', `${awaitFile('go')}; scancel $SLURM_JOB_ID; sleep 600`),
      await submit(app, 'scan', `#SBATCH --array=1-3%1\n${awaitFile('go')}; [ $SLURM_ARRAY_TASK_ID = 3 ]`),
    ];
    for (const job of jobs) await app.reaches(job, { schedulerId: expect.any(String) });
    const { schedulerId: id } = await app.show(jobs[1]);
    await app.close();
    const known = await lab.terminal(`scontrol show job ${id}; scontrol write batch_script ${id} -`);
    expect(known).toContain('jd_webhook');
    expect(known).not.toContain('s3cr3t');

    writeFileSync(join(workdir, 'go'), '');
    const expected = [
      'Größe failed',
      'scan failed',
      'scan: task 1 failed',
      'slow ran out of time',
      'unwanted was cancelled',
    ];
    await eventually(async () => expect(await ntfy.titles()).toEqual(expected), 240_000);
    expect((await ntfy.messages()).find(({ title }) => title === 'Größe failed').message).toMatch(
      /^Exit code 3 · Ran for .* · lab, job \d+ · .*\n\nno such genome$/,
    );

    const again = startEngine({ folder: app.folder });
    const states = await Promise.all(jobs.map(async (job) => (await again.ended(job)).state));
    expect(states).toEqual(['timed_out', 'failed', 'cancelled', 'failed']);
    // Only Jobdeck can tell of this one, and it does so after all that was due before.
    await submit(again, 'wiped', 'echo last words; kill -KILL $PPID');
    await eventually(async () => expect(await ntfy.titles()).toEqual([...expected, 'wiped failed']));
    expect((await ntfy.messages()).at(-1).message).toMatch(/^Killed by signal 9 .*\n\nlast words$/);
  },
  480_000,
);
