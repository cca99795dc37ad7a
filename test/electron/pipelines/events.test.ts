import { expect, onTestFinished, test } from 'vitest';
import { Webhooks } from '../../../electron/alerts/webhooks.ts';
import { Notifier } from '../../../electron/notifications/notifier.ts';
import { NotificationStore } from '../../../electron/store/notification-store.ts';
import { WebhookStore } from '../../../electron/store/webhook-store.ts';
import { pipelineRig } from '../../support/pipelines.ts';
import { startReceiver } from '../../support/webhook-receiver.ts';

test('the bell and the alerts tell of a run’s first failure and its end, and of none of its jobs', async () => {
  const [rig, receiver] = [pipelineRig(), await startReceiver(onTestFinished)];
  const { repository, pipelines, cluster, folder } = rig;
  cluster.link.state = 'connected';
  cluster.record.host = Object.assign(cluster.host, { home: folder });
  const webhooks = new Webhooks(new WebhookStore(rig.db), {
    repository,
    pipelines,
    clusters: () => [cluster],
    runs: { revision: 0, list: () => [] },
  });
  cluster.update = (change) => Object.assign(cluster.record, change);
  webhooks.change(cluster, { address: receiver.address, events: ['end', 'failure'] });
  cluster.record.webhook.since = 0;
  const notifier = new Notifier(
    new NotificationStore(rig.db),
    repository,
    pipelines,
    () => [],
    () => {},
  );
  onTestFinished(() => notifier.close());
  onTestFinished(() => webhooks.close());
  const titles = () => notifier.state.notifications.map(({ title }) => title).toSorted();

  // Only the log tells that these jobs are Snakemake's.
  const jobs = (...states) => states.map((state, at) => rig.job(at + 1, `smk-${at + 1}`, state));
  const head = (state) => rig.job(9, 'head', state, { ago: 5, minutes: 5, log: 'head.out' });
  const other = (state) => rig.job(10, 'other', state, { workdir: '/elsewhere' });
  const log = '.snakemake/log/1.snakemake.log';
  for (const name of [log, 'head.out'])
    for (const id of [1, 2, 3]) rig.write(name, `Submitted job ${id} with external jobid '${id}'.\n`);
  await rig.poll(head('running'), other('running'), jobs('running', 'running', 'running'));
  rig.write(log, 'Error in rule a:\n    jobid: 1\n');
  await rig.poll(jobs('failed', 'running', 'running'));
  const name = `Snakemake ${folder.split('/').at(-1)}`;
  const first = `${name}: smk-1 failed`;
  await expect.poll(receiver.told).toEqual([`Jobdeck: ${first}`]);

  rig.write(log, 'Exiting because a job execution failed.\n');
  await rig.poll(head('failed'), other('succeeded'), jobs('failed', 'failed', 'succeeded'));
  const all = [first, `${name} failed`, 'other succeeded'].toSorted();
  await expect.poll(titles).toEqual(all);
  await expect.poll(() => receiver.told().toSorted()).toEqual(all.map((title) => `Jobdeck: ${title}`));
});
