// Runs only where JOBDECK_PBS_SITE describes a test site; see test/conformance/README.md.
import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { bash, siteAt } from '../../../conformance/site.ts';
import { awaitFile } from '../../../support/lab-engine.ts';

const given = JSON.parse(process.env.JOBDECK_PBS_SITE ?? 'null');

describe.runIf(given)('a site whose second server keeps no history', () => {
  if (!given) return;
  const { host, sshConfigFile, other, routingQueue, limitedQueue, unshared, freeze, thaw } = given;
  const site = siteAt({
    connection: { kind: 'ssh', host, sshConfigFile },
    lagSeconds: 10,
    patienceSeconds: 90,
  });
  const elsewhere = (resources) => ({ resources: { queue: `@${other}`, ...resources } });

  /** An engine whose job folders, like the working folder, are hidden from the other server's node. */
  async function withOwnDisk(onTestFinished) {
    const workdir = (await site.terminal(`mktemp -d ${unshared}/work-XXXXXX`)).trim();
    const app = await site.newEngine(onTestFinished);
    const { settings } = await app.cluster('site');
    await app.api.updateCluster({
      cluster: 'site',
      settings: { ...settings, jobsFolder: `${workdir}.jobs` },
    });
    await site.terminal(`cd ${workdir} && mkdir data results && echo one >data/a.txt && echo two >b.txt`);
    onTestFinished(() => site.terminal(`rm -rf ${workdir} ${workdir}.jobs`).catch(() => {}));
    return { app, workdir };
  }

  describe.concurrent('jobs', () => {
    test.for([
      ['true', {}, { state: 'succeeded', exitCode: 0 }],
      ['exit 3', {}, { state: 'failed', exitCode: 3 }],
      ['sleep 300', { walltimeSeconds: 5 }, { state: 'timed_out' }],
    ])('`%s` has its outcome without history', async ([line, resources, expected]) => {
      const { job } = await site.app.start(bash(line), elsewhere(resources));
      expect(await site.app.ended(job)).toMatchObject({ ...expected, server: other });
    });

    test('a running job is cancelled without history', async () => {
      const { job } = await site.app.start(bash('echo up', awaitFile('never')), elsewhere());
      await site.eventually(async () => expect(await site.app.log(job)).toBe('up\n'));
      await site.app.api.cancelJobs({ ids: [job.id] });
      expect(await site.app.ended(job)).toMatchObject({ state: 'cancelled' });
    });

    test('each task has its own outcome without history, and its log in the log folder', async () => {
      const sweep = { columns: ['code'], rows: [['0'], ['7'], ['0']], throttle: 1 };
      const { job } = await site.app.start(bash('echo "<$code>"', 'exit $code'), {
        ...elsewhere(),
        sweep,
        logFolder: 'logs/map',
      });
      expect((await site.app.ended(job)).taskCounts).toEqual({ succeeded: 2, failed: 1 });
      expect(await site.app.log(job, { task: 2 })).toBe('<7>\n');
    });

    test('a job that is routed on to the other server is still followed', async () => {
      const { job, folder } = await site.app.start(bash(awaitFile('go')), {
        resources: { queue: routingQueue },
      });
      await site.app.reaches(job, {
        state: 'running',
        hosts: other,
        queue: expect.not.stringMatching(routingQueue),
      });
      await folder.write('go');
      expect(await site.app.ended(job)).toMatchObject({ state: 'succeeded' });
    });

    test('a job over the limit on queued jobs waits its turn', async () => {
      const request = { resources: { queue: limitedQueue } };
      const { job: first } = await site.app.start(bash('true'), request);
      const { job: second } = await site.app.start(bash('true'), request);
      await site.app.reaches(second, { state: 'waiting', reason: expect.stringMatching(/limit|Maximum/) });
      await site.app.api.cancelJobs({ ids: [first.id] });
      await site.app.reaches(second, { state: 'queued' });
      await site.app.api.cancelJobs({ ids: [second.id] });
    });

    test('an array follows an array and a job, has its throttle changed, and is held', async () => {
      const { app } = site;
      const sweep = { columns: ['x'], rows: [['1'], ['2'], ['3']], throttle: 1 };
      const { job: array, folder } = await app.start(bash(awaitFile('go'), 'echo parent >>runs'), { sweep });
      const { job: plain } = await app.start(bash(awaitFile('go')), { workdir: folder.path });
      const { job: child } = await app.start(bash('echo child >>runs'), {
        sweep,
        workdir: folder.path,
        after: [array.id, plain.id],
      });
      expect(child.schedulerId).not.toBeNull();
      await app.reaches(array, { taskCounts: { running: 1 } });
      await app.api.changeJob({ id: array.id, throttle: 2 });
      await app.reaches(array, { taskCounts: { running: 2 } });
      await app.api.controlJobs({ ids: [array.id], action: 'hold' });
      await app.reaches(array, { taskCounts: { running: 2, held: 1 } });
      await app.api.controlJobs({ ids: [array.id], action: 'release' });
      await folder.write('go');
      expect(await app.ended(child)).toMatchObject({ state: 'succeeded' });
      expect(await folder.read('runs')).toBe('parent\n'.repeat(3) + 'child\n'.repeat(3));
    });

    test.for([
      ['-o out.txt -e err.txt', 'out.txt'],
      ['-o out.txt -j oe', 'out.txt'],
      ['-o logs/ -j oe', 'logs/'],
      ['-o logs -j oe', 'logs/'],
      ['-k oe', '/kept.o'],
    ])('the log of `%s` can be read while it runs, and once at the end', async ([options, path]) => {
      const folder = await site.newFolder();
      await site.terminal(`mkdir ${folder.path}/logs`);
      const script = bash(`#PBS -N kept ${options}`, 'echo first', awaitFile('go'), 'echo last');
      const { job } = await site.app.start(script, { workdir: folder.path });
      await site.eventually(async () => expect(await site.app.log(job)).toBe('first\n'));
      await folder.write('go');
      await site.app.ended(job);
      expect(await site.app.log(job)).toBe('first\nlast\n');
      expect((await site.app.api.readLog({ id: job.id })).path).toContain(path);
    });

    test.for([[undefined], [unshared]])(
      'files are staged in and out, with the folder %s',
      async ([folder], { onTestFinished }) => {
        const { app, workdir } = await withOwnDisk(onTestFinished);
        const gate = await site.newFolder();
        const script = bash(
          'cd "$PBS_O_WORKDIR"',
          `cat data/a.txt ${folder ? workdir : '.'}/b.txt | tee both.txt`,
          'mkdir -p results && echo three >results/c.txt',
          awaitFile(`${gate.path}/go`),
        );
        const staging = {
          inputs: ['data', 'b.txt'],
          outputs: ['both.txt', 'results'],
          host: given.dataHost,
          folder,
        };
        const { job } = await app.start(script, { ...elsewhere(), workdir, staging });
        await site.eventually(async () => expect(await app.log(job)).toBe('one\ntwo\n'));
        await gate.write('go');
        await app.ended(job);
        expect(await site.terminal(`cd ${workdir} && cat both.txt results/c.txt data/a.txt b.txt`)).toBe(
          'one\ntwo\nthree\none\ntwo\n',
        );
        expect(await app.log(job)).toBe('one\ntwo\n');
        // Neither a history nor the job's own record can be had from there.
        expect(await app.show(job)).toMatchObject({ state: 'unknown' });
      },
    );

    test.for([[undefined], [unshared]])(
      'staging on a shared disk harms no file, with the folder %s',
      async ([folder]) => {
        const work = await site.newFolder();
        await work.write('in.txt', 'one\n');
        const staging = { inputs: ['in.txt'], outputs: ['out.txt'], folder };
        const { job } = await site.app.start(bash('cp in.txt out.txt'), { workdir: work.path, staging });
        expect(await site.app.ended(job)).toMatchObject({ state: 'succeeded', warnings: [] });
        expect([await work.read('in.txt'), await work.read('out.txt')]).toEqual(['one\n', 'one\n']);
      },
    );

    test('what a job left on the node never overwrites newer data', async ({ onTestFinished }) => {
      const { app, workdir } = await withOwnDisk(onTestFinished);
      const run = async (line, files) => {
        const staging = { ...files, host: given.dataHost, folder: unshared };
        const { job } = await app.start(bash(line), { ...elsewhere(), workdir, staging });
        await app.ended(job);
        return app.log(job);
      };
      await run('echo HELLO >a; mkdir r; echo old >r/1', { outputs: ['a', 'r'] });
      expect(await site.terminal(`cd ${workdir}; cat a r/1; echo edited | tee a >r/1`)).toBe('HELLO\nold\n');
      await run('echo new >r/2; exit 3', { outputs: ['a', 'r'] });
      expect(await run('cat a r/1 r/2', { inputs: ['a', 'r'] })).toBe('edited\nedited\nnew\n');
    });

    test.for(['QR', 'QRE'])(
      'a child runs once if its parent leaves the states %s during qsub',
      async (states, { onTestFinished }) => {
        const { path, read } = await site.newFolder();
        const app = await site.newEngine(onTestFinished);
        const { settings } = await app.cluster('site');
        const slowQsub = `qsub() { if [[ $* =~ afterok:([^ ]+) ]]; then touch ${path}/go;
          while qstat -f "\${BASH_REMATCH[1]}@${other}" 2>/dev/null | grep -q "job_state = [${states}]"; do :; done; fi;
          command qsub "$@"; }; export -f qsub`;
        await app.api.updateCluster({
          cluster: 'site',
          settings: { ...settings, setup: slowQsub.replaceAll('\n', '') },
        });
        const request = { ...elsewhere(), workdir: path };
        const { job: parent } = await app.start(bash(awaitFile('go')), request);
        await app.reaches(parent, { state: 'running' });
        const { job } = await app.start(bash('echo child >>runs'), { ...request, after: [parent.id] });
        expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
        expect(await read('runs')).toBe('child\n');
      },
    );

    test('each task of an array gets its own copy of the inputs', async () => {
      const work = await site.newFolder();
      await work.write('in.txt', 'one\n');
      const outputs = site.info.kind === 'torque' ? [] : ['out'];
      const { job } = await site.app.start(bash('mkdir out && tee out/$x <in.txt'), {
        workdir: work.path,
        staging: { inputs: ['in.txt'], outputs },
        sweep: { columns: ['x'], rows: [['a'], ['b']] },
      });
      expect(await site.app.ended(job)).toMatchObject({ state: 'succeeded' });
      expect(await site.app.log(job, { task: 2 })).toBe('one\n');
      for (const output of outputs)
        expect([await work.read(`${output}/a`), await work.read(`${output}/b`)]).toEqual(['one\n', 'one\n']);
    });

    test('a working folder may have spaces and accents in its name', async () => {
      const workdir = `${(await site.newFolder()).path}/größe 100%j`;
      const { job } = await site.app.start(bash('pwd'), { workdir, createWorkdir: true });
      await site.app.ended(job);
      expect(await site.app.log(job)).toBe(`${workdir}\n`);
    });

    test('a missing input blocks the job, and a missing output is a warning', async () => {
      const { job: starved } = await site.app.start(bash('true'), { staging: { inputs: ['absent'] } });
      const { job: barren } = await site.app.start(bash('true'), { staging: { outputs: ['absent'] } });
      await site.app.reaches(starved, { state: 'blocked', reason: expect.stringContaining('staged in') });
      await site.app.reaches(barren, {
        state: 'succeeded',
        warnings: [expect.stringContaining('could not copy')],
      });
    });
  });

  test('the outage of one server leaves the jobs of the other alone', async ({ onTestFinished }) => {
    const { app } = site;
    const far = await app.start(bash(awaitFile('go')), elsewhere());
    const near = await app.start(bash(awaitFile('go')));
    const doomed = await app.start(bash(awaitFile('never')));
    await app.api.refresh({ cluster: 'site' });
    for (const { job } of [far, near, doomed]) await app.reaches(job, { state: 'running' });
    execSync(freeze);
    onTestFinished(() => void execSync(thaw));
    await site.eventually(async () =>
      expect(await app.cluster('site')).toMatchObject({ stale: false, otherServers: { [other]: false } }),
    );
    await near.folder.write('go');
    await app.api.cancelJobs({ ids: [doomed.job.id] });
    expect(await app.ended(near.job)).toMatchObject({ state: 'succeeded' });
    expect(await app.ended(doomed.job)).toMatchObject({ state: 'cancelled' });
    expect(await app.show(far.job)).toMatchObject({ state: 'running' });
    execSync(thaw);
    await far.folder.write('go');
    expect(await app.ended(far.job)).toMatchObject({ state: 'succeeded', attempts: 1 });
  });
});
