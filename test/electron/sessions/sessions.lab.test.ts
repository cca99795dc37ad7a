import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { execute } from '../../support/shells.ts';

const app = engineOnLab();
const resources = { walltimeSeconds: 600, memoryMb: 100 };
const isReady = { session: { isReady: true } };

/** Tells its secret to its log, as careless servers do, and answers with the line that asked. */
const SERVER = `echo "The token is $JOBDECK_SESSION_SECRET" >&2
echo 'read -r line; while read -r header && [ \${#header} -gt 1 ]; do :; done; printf "HTTP/1.0 200 OK\\r\\n\\r\\n%s" "$line"' >reply
exec socat "TCP4-LISTEN:$JOBDECK_SESSION_PORT,bind=$JOBDECK_SESSION_HOST,fork,reuseaddr" 'EXEC:bash reply'`;

const textAt = async (url) => (await fetch(url)).text();

test.concurrent('a kind of the user’s own is reached with its secret, also after a restart', async (context) => {
  const { expect, onTestFinished } = context;
  const first = await app.onAnotherComputer(context);
  const job = await first.submit('lab', SERVER, {
    name: 'own-server',
    workdir: app.newFolder().path,
    resources,
    session: { path: '/in?key={secret}' },
  });
  await eventually(async () => {
    const { desk } = await first.api.watch({});
    expect(desk.notifications).toContainEqual(
      expect.objectContaining({ kind: 'ready', title: 'own-server is ready', jobIds: [job.id] }),
    );
  });

  const { url, address } = await first.api.connectSession({ id: job.id });
  const [, secret] = /^GET \/in\?key=(\w{48}) /.exec(await textAt(url));
  await expect(fetch(url)).rejects.toThrow('fetch failed');
  await eventually(async () => expect(await first.log(job)).toContain('The token is [secret]\n'));
  const { entries } = await first.api.activity({});
  const commands = await Promise.all(entries.map(({ id }) => first.api.activityCommand({ entry: id })));
  expect(JSON.stringify([url, entries, commands, await first.show(job)])).not.toContain(secret);

  await first.close();
  await expect(fetch(address)).rejects.toThrow('fetch failed');
  const second = startEngine({ folder: first.folder, closeWith: onTestFinished });
  await eventually(async () => expect(await textAt(`${address}again`)).toMatch(/^GET \/again /));

  await second.api.cancelJobs({ ids: [job.id] });
  expect(await second.ended(job)).toMatchObject({ state: 'cancelled', session: { isReady: false } });
  await eventually(() => expect(second.engine.clustersWithWaitingWork).toEqual([]));
});

test.concurrent('a shell session has its environment, which is tried before it queues', async ({
  expect,
}) => {
  const folder = app.newFolder();
  mkdirSync(join(folder.path, 'my env', 'bin'), { recursive: true });
  folder.write('my env/pyvenv.cfg');
  folder.write('my env/bin/activate', 'export VIRTUAL_ENV=mine');
  const request = (session) => ({ script: 'sleep 600', workdir: folder.path, resources, session });
  const errorsOf = async (session) => {
    const input = { cluster: 'lab', key: randomKey(), request: request(session), askCluster: true };
    const { problems } = await app.api.checkRequest(input);
    return problems.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  };
  expect(await errorsOf({ activate: 'my env', program: 'sleep' })).toEqual([]);
  expect(await errorsOf({ activate: 'other' })).toEqual([
    expect.stringMatching(/could not be set up.*other/),
  ]);
  expect(await errorsOf({ activate: 'my env', program: 'rstudio' })).toEqual([
    'rstudio is not in the environment my env on lab. Install it there, or choose another.',
  ]);
  const sweep = { columns: ['a'], rows: [['1'], ['2']] };
  expect((await failureOf(app.submit('lab', 'true', { ...request({}), sweep }))).message).toMatch(
    /cannot be an array/,
  );

  const environment = [{ name: 'GIVEN', value: 'a "b"' }];
  const job = await app.submit('lab', '', {
    ...request({ activate: 'my env' }),
    environment,
    sampleUsage: false,
  });
  const { folder: records } = await app.reaches(job, isReady);
  const { stdout } = await execute(app.api, { id: job.id, isInside: true }, [
    'printenv',
    'VIRTUAL_ENV',
    'GIVEN',
  ]);
  expect(stdout).toBe('mine\na "b"\n');

  // A stand-in for the samples of half an hour, in which one core was busy until `busyUntil`.
  const sampled = (busyUntil) => {
    const times = Array.from({ length: 61 }, (_, at) => 30 * at);
    const lines = times.map((time) => `sample,${time},${Math.min(time, busyUntil)},95,95,,,,0 .\n`);
    writeFileSync(
      join(records, 'submission-1', 'usage.-'),
      `sampling,0,node1,1700000000 .\n${lines.join('')}`,
    );
  };
  sampled(600);
  await app.reaches(job, { alerts: [{ kind: 'memory' }, { kind: 'idle-session' }] });
  sampled(630);
  await app.reaches(job, { alerts: [{ kind: 'memory' }] });
  await app.api.cancelJobs({ ids: [job.id] });
});
