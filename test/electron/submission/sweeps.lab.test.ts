import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { eventually, labForFile, openSite, startRequeued } from '../../support/site.ts';

const lab = labForFile('sweeps', ['MaxArraySize=6']);

async function sweep(site, name, body, count, throttle) {
  const rows = Array.from({ length: count }, (_, row) => [`s${row + 1}`]);
  const request = {
    ...site.request(name, `echo $sample >>${name}.rows; echo $sample; ${body}`),
    sweep: { columns: ['sample'], rows, throttle },
  };
  return { ...(await site.api.submit({ cluster: 'lab', key: randomKey(), request })), samples: rows.flat() };
}

test.concurrent('a sweep is split at the site’s limit, and its one throttle holds with Jobdeck closed', async (context) => {
  const site = await openSite(lab, context);
  const counted =
    'gate closed; mkdir -p now; : >now/$sample; ls now | wc -l >>counts; sleep 0.5; rm now/$sample';
  const { job, samples } = await sweep(site, 'split', counted, 14, 3);
  const { schedulerIds } = await site.reaches('split', {
    schedulerIds: [expect.any(String), expect.any(String), expect.any(String)],
  });
  await site.stop();
  site.open('closed');
  await eventually(async () => expect(await lab.admin('squeue', '-h', '--name=split')).toBe(''));
  expect(site.lines('split.rows').toSorted()).toEqual(samples.toSorted());
  expect(Math.max(...site.lines('counts').map(Number))).toBeLessThanOrEqual(3);

  await site.start();
  await site.reaches('split', { state: 'succeeded', taskCounts: { succeeded: 14 }, schedulerIds });
  const { base64 } = await site.api.readLog({ id: job.id, task: 13 });
  expect(Buffer.from(base64, 'base64').toString()).toBe('s13\n');
});

test.concurrent('across pieces, tasks are cancelled and rerun by their row', async (context) => {
  const site = await openSite(lab, context);
  const { job, samples } = await sweep(site, 'pieces', 'gate go; [ $sample != s9 ] || ! mkdir tried', 12);
  await site.reaches('pieces', { taskCounts: { running: 12 } });
  await site.api.cancelTasks({ id: job.id, tasks: '2,12' });
  await site.reaches('pieces', { taskCounts: { running: 10, cancelled: 2 } });
  site.open('go');
  await site.reaches('pieces', { state: 'failed', taskCounts: { succeeded: 9, failed: 1, cancelled: 2 } });

  await site.api.rerun({ id: job.id, failedOnly: true, resources: { walltimeSeconds: 420 } });
  await site.reaches('pieces', { state: 'succeeded', limitSeconds: 420, taskCounts: { succeeded: 12 } });
  expect(site.lines('pieces.rows').toSorted()).toEqual(
    samples.concat('s2', 's9', 's12').toSorted((a, b) => (a < b ? -1 : 1)),
  );
});

test.concurrent('a task of an ended sweep can be requeued from a terminal', async (context) => {
  const site = await openSite(lab, context);
  const { job } = await sweep(site, 'again', 'true', 2);
  const { schedulerId } = await site.reaches('again', { state: 'succeeded' });
  const { folder } = await site.api.showJob({ id: job.id });
  await eventually(() => expect(existsSync(`${folder}/submission-1/reply.out`)).toBe(false));
  await lab.terminal(`scontrol requeue ${schedulerId}_2`);
  await startRequeued(lab, `${schedulerId}_2`, () =>
    expect(site.lines('again.rows').toSorted()).toEqual(['s1', 's2', 's2']),
  );
});

test.concurrent('a rerun task that appends to its log is blamed only for what it wrote itself', async (context) => {
  const site = await openSite(lab, context);
  const body = `! mkdir $sample 2>/dev/null || echo "No module named 'torch'"; echo "end of $SLURM_ARRAY_JOB_ID"; exit 3`;
  const request = {
    ...site.request('appends', body, ['--output=appends-%a.log', '--open-mode=append']),
    sweep: { columns: ['sample'], rows: [['s1'], ['s2']] },
  };
  const { id } = (await site.api.submit({ cluster: 'lab', key: randomKey(), request })).job;
  await site.reaches('appends', { state: 'failed' });
  expect(JSON.stringify(await site.api.whyFailed({ id }))).toMatch(/torch/);
  await site.api.rerun({ id });
  const { schedulerIds } = await site.reaches('appends', { state: 'failed', attempts: 2 });
  const why = JSON.stringify(await site.api.whyFailed({ id }));
  expect(why).toContain(`end of ${schedulerIds.at(-1)}`);
  expect(why).not.toMatch(/torch/);
  expect(site.lines('appends-1.log')).toHaveLength(3);
});
