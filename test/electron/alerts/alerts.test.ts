import { execFileSync } from 'node:child_process';
import { existsSync, globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { requestFor } from '../../../electron/alerts/formats.ts';
import { verdictOf } from '../../../shared/model/webhook.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { startReceiver } from '../../support/webhook-receiver.ts';
import { newProject, runToEnd } from '../../support/workflows.ts';

async function start(choices = {}) {
  const receiver = await startReceiver(onTestFinished);
  const [app, workdir] = [startEngine(), scratchFolder()];
  const { settings } = await app.cluster('local');
  await app.api.updateCluster({
    cluster: 'local',
    settings: { ...settings, jobsFolder: workdir, sampleUsage: false, maxActiveJobs: 4 },
  });
  await app.api.changeWebhook({ cluster: 'local', address: receiver.address, ...choices });
  const run = async (name, script, request = {}, engine = app) =>
    engine.ended(await engine.submit('local', `#!/bin/bash\n${script}\n`, { name, workdir, ...request }));
  /** Only Jobdeck can tell of this job, and it does so after all that was due before. */
  const toldInAll = async (engine = app) => {
    await run('last', 'kill -KILL $PPID', {}, engine);
    await expect.poll(receiver.told).toContain('Jobdeck: last failed');
    return receiver.told().filter((line) => !line.includes(': last '));
  };
  return { app, receiver, workdir, run, toldInAll };
}

test('a job tells what it knows, once, and the address shows nowhere', async () => {
  const { app, receiver, workdir, run, toldInAll } = await start();
  const processes = [];
  receiver.onCall = () => processes.push(execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' }));
  const jobs = await Promise.all([
    run('good', 'env'),
    run('bad', 'echo private; exit 3'),
    run('slow', 'trap "exit 0" TERM; sleep 600 & wait', { resources: { walltimeSeconds: 5 } }),
    run('signalled', 'kill -TERM $PPID; sleep 600 & wait'),
    run('retried', 'mkdir tried && exit 1; exit 2', { retry: { times: 1, on: ['exit'] } }),
  ]);
  const { entries } = await app.api.activity({});
  const shown = [
    app.changes,
    processes,
    await app.api.watch({}),
    await app.show(jobs[0]),
    await app.log(jobs[0]),
    await app.api.diagnostics({}),
    await Promise.all(entries.map(({ id }) => app.api.activityCommand({ entry: id }))),
    await failureOf(app.api.changeWebhook({ cluster: 'local', address: 'ftp://127.0.0.1/unguessable' })),
  ];
  expect(JSON.stringify(shown)).toContain('[the address]');
  expect(JSON.stringify(shown)).not.toContain('unguessable');
  const [file] = globSync(join(workdir, '*/webhook/address'));
  expect(statSync(file).mode & 0o777).toBe(0o600);

  await app.close();
  const again = startEngine({ folder: app.folder });
  // On a busy computer, the kill that follows a time-out may come before the job has called.
  const told = (await toldInAll(again)).map((line) => line.replace('Jobdeck: slow', 'job: slow'));
  expect(told.toSorted()).toEqual([
    'job: bad failed',
    'job: good succeeded',
    'job: retried failed',
    'job: signalled was stopped',
    'job: slow ran out of time',
  ]);
  expect(new Set(receiver.calls.map(({ url }) => url))).toEqual(new Set(['/hook/unguessable?sig={a}[b]\\c']));
  expect(receiver.calls.map(({ body }) => JSON.parse(body)).find(({ name }) => name === 'bad')).toMatchObject(
    {
      event: 'failure',
      outcome: 'failed',
      text: expect.stringMatching(/^Exit code 3 · Ran for \d+s · This computer · \d{4}-[^\n]+$/),
    },
  );

  expect(await again.api.removeWebhook({ cluster: 'local' })).toMatchObject({ webhook: null, warnings: [] });
  expect(existsSync(file)).toBe(false);
});

test('what the service refused is kept over a restart, and many alerts become one; one without an answer is not repeated', async () => {
  const { app, receiver, run, toldInAll } = await start();
  receiver.status = null;
  expect(await run('unanswered', 'true')).toMatchObject({ state: 'succeeded' });
  receiver.status = 503;
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => run(name, `[ ${name} != d ]`)));
  await expect
    .poll(async () => (await app.cluster('local')).warnings)
    .toEqual([expect.stringMatching(/could not send 4 alerts: .* 503/)]);
  await app.close();
  receiver.status = 200;
  const again = startEngine({ folder: app.folder });
  await expect.poll(() => receiver.calls).toHaveLength(2);
  expect(await toldInAll(again)).toEqual(['job: unanswered succeeded', 'Jobdeck: Jobs: 1 failed, 3 ended']);
});

test('a sweep and a workflow are each one event, plus the first failure', async () => {
  const { app, receiver, run, toldInAll } = await start({ events: ['start', 'end', 'failure'] });
  const sweep = { columns: ['code'], rows: [['1'], ['2'], ['0']], throttle: 1 };
  const steps = { first: { run: 'true' }, second: { run: 'true', needs: 'first' } };
  await Promise.all([
    run('scan', 'exit $code', { sweep }),
    runToEnd(app.api, newProject({ name: 'flow', steps })),
  ]);
  // Either sender may be the first to hear of a start.
  expect((await toldInAll()).map((line) => line.replace(/^\w+: /, '')).toSorted()).toEqual([
    'flow started',
    'flow succeeded',
    'scan failed',
    'scan started',
    'scan: task 1 failed',
  ]);
  expect(receiver.told()).toEqual(expect.arrayContaining(['job: flow succeeded', 'job: scan failed']));
});

test('a job and Jobdeck write each format alike, whatever a name or a log holds', async () => {
  const { app, receiver, run } = await start({ logLines: 2 });
  const name = `<!channel> & "*ü*" \\ $(id) %s @json@`;
  const script = String.raw`printf 'old\n\033[31m<@all>\t"_é_"\\ \377\001\r[x](y)\n'; exit 1`;
  const message = { title: `${name} failed`, text: 'FACTS\n\n<@all> "_é_"\\ \n[x](y)' };
  for (const service of ['slack', 'discord', 'teams', 'ntfy']) {
    await app.api.changeWebhook({ cluster: 'local', service });
    await run(name, script);
    const { headers, body } = await expect
      .poll(() => receiver.calls)
      .toHaveLength(1)
      .then(() => receiver.calls.pop());
    const fields = { event: '', outcome: '', name, cluster: '', schedulerId: '', time: '', ...message };
    expect({ title: headers.title ?? '', body: body.replace(/Exit code 1 .*?(?=\n|\\n)/, 'FACTS') }).toEqual(
      requestFor(service, fields),
    );
    if (service === 'slack') expect(JSON.parse(body).text).toMatch(/^&lt;!channel&gt; &amp; /);
    if (service === 'discord')
      expect(JSON.parse(body)).toMatchObject({
        content: expect.stringContaining(String.raw`\[x\](y)`),
        allowed_mentions: { parse: [] },
      });
  }
});

test('the test says who can call, and its job sets off no other alert', async () => {
  const { app, receiver, toldInAll } = await start({ events: ['start', 'end'] });
  const tested = async () => {
    await app.api.testWebhook({ cluster: 'local' });
    await expect.poll(async () => (await app.cluster('local')).webhook.test.node).not.toBeNull();
    return (await app.cluster('local')).webhook.test;
  };
  expect(verdictOf(await tested())).toMatch(/^Jobs send their own alerts, also while Jobdeck is closed/);
  receiver.status = 404;
  const refused = { outcome: 'refused', detail: 'the service answered with status 404' };
  expect(await tested()).toMatchObject({ computer: refused, node: refused, login: null });
  receiver.status = 200;
  expect(await toldInAll()).toEqual(['Jobdeck: Test alert from your computer', 'job: Test alert from a job']);
});
