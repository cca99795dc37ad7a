import { describe, expect, test, vi } from 'vitest';
import { withSpelled } from '../../electron/cli/slurm-spellings.ts';
import { RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { failureOf } from '../support/engine.ts';
import { awaitFile } from '../support/lab-engine.ts';
import { recordDrivers } from './recorder.ts';
import { bash, siteAt } from './site.ts';

const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();
const lines = (text) => text.split('\n').filter(Boolean).toSorted();
const sweepOf = (values, more) => ({ columns: ['value'], rows: values.map((value) => [value]), ...more });

function outcomes(site) {
  // First, as the shortest limit may be a minute.
  test('a job over its walltime has timed out', async () => {
    const walltimeSeconds = site.fixture.shortestWalltimeSeconds;
    const { job } = await site.app.start(bash('sleep 400'), { resources: { walltimeSeconds } });
    expect(await site.app.ended(job)).toMatchObject({ state: 'timed_out', limitSeconds: walltimeSeconds });
  });

  test('each row of a sweep continues until it is done, in one log', async () => {
    const { app, info, fixture } = site;
    const script = bash(
      'echo "part $JOBDECK_PART of $JOBDECK_PARTS" | tee -a "parts-$value"',
      '[ "$value$JOBDECK_PART" = long1 ] || exit 0',
      // A script's trap would wait for this foreground program.
      `perl -e '$SIG{USR1} = sub { print "warned\\n"; exit 0 }; sleep 400'`,
      'true',
    );
    // Slurm's real limit has tests of its own, as it takes minutes.
    const ending = fixture.killsAtLimit
      ? { walltimeSeconds: 120 }
      : { walltimeSeconds: 3600, warnSeconds: 3595 };
    const request = { resources: { maxParts: 3, ...ending }, sweep: sweepOf(['short', 'long']) };
    if (!info.fields.maxParts)
      return expect((await failureOf(app.send(script, request))).message).toContain('continuing');
    const { job, folder } = await app.start(script, request);
    expect(await app.ended(job)).toMatchObject({
      taskCounts: { succeeded: 2 },
      continuation: { part: 2, maxParts: 3 },
    });
    await app.reaches(job, { earlierAttempts: [{ elapsedSeconds: expect.any(Number) }] });
    expect(await folder.read('parts-short')).toBe('part 1 of 3\n');
    expect(await folder.read('parts-long')).toBe('part 1 of 3\npart 2 of 3\n');
    expect(await app.log(job, { task: 2 })).toMatch(
      fixture.killsAtLimit ? /part 1 of 3\n[^]*part 2 of 3/ : /part 1 of 3\n[^]*warned[^]*part 2 of 3/,
    );
  });

  test('a job runs in its folder with its arguments, shows its log while it runs, and succeeds', async () => {
    const { app, eventually, info, fixture } = site;
    const name = '1 größe: "a/b" $(x) *';
    const { job, folder } = await app.start(
      bash(
        'printf "[%s]" "$PWD" "$@" "$GREETING"; echo',
        'while [ $SECONDS -lt 4 ]; do :; done',
        awaitFile('go'),
      ),
      {
        name,
        args: ['a b', '$HOME', `it's "x"`],
        environment: [{ name: 'GREETING', value: `'$(hello)'` }],
        resources: { walltimeSeconds: 600, ...(info.fields.memoryMb && { memoryMb: 500 }) },
      },
    );
    await app.reaches(job, { state: 'running', hosts: expect.any(String), endedAt: null });
    const expected = `[${folder.path}][a b][$HOME][it's "x"]['$(hello)']\n`;
    await eventually(async () => expect(await app.log(job)).toContain(expected));
    await folder.write('go');
    const ended = await app.ended(job);
    expect(ended).toMatchObject({
      state: 'succeeded',
      exitCode: 0,
      name,
      limitSeconds: 600,
      workdir: folder.path,
      attempts: 1,
    });
    expect(ended.elapsedSeconds).toBeGreaterThanOrEqual(2);
    // A time read in the wrong zone is off by half an hour at least.
    const clusterNow = Number(await site.terminal('date +%s')) * 1000;
    for (const time of [ended.startedAt, ended.endedAt])
      expect(Math.abs(clusterNow - Date.parse(time))).toBeLessThan(900_000);
    expect(await app.log(job)).toContain(expected);
    if (fixture.measuresCpu) await app.reaches(job, { cpuSeconds: expect.any(Number) });
  });

  test.for([
    ['exit 200', { exitCode: 200, signal: null }],
    ['kill -SEGV $$', { exitCode: null, signal: 11 }],
  ])('%s fails with its exact cause', async ([line, expected]) => {
    const { job } = await site.app.start(bash(line));
    expect(await site.app.ended(job)).toMatchObject({ state: 'failed', ...expected });
  });

  test('a running and a waiting job are cancelled together', async () => {
    const { app, eventually, info } = site;
    const running = await app.start(bash('echo up >ready', awaitFile('never')));
    const later = info.fields.startAt ? { resources: { startAt: inAnHour() } } : { after: [running.job.id] };
    const waiting = await app.start(bash('true'), later);
    await eventually(async () => expect(await running.folder.read('ready')).toBe('up\n'));
    await app.api.cancelJobs({ ids: [running.job.id, waiting.job.id] });
    expect(await app.ended(running.job)).toMatchObject({ state: 'cancelled' });
    expect(await app.ended(waiting.job)).toMatchObject({ state: 'cancelled', startedAt: null });
  });

  test('a job whose reply is lost is found by its token, and runs once', async () => {
    const { app, driver } = site;
    const plan = vi.isMockFunction(driver.plan) ? driver.plan.getMockImplementation() : driver.plan;
    vi.spyOn(driver, 'plan').mockImplementation((input) => {
      const planned = plan(input);
      const mute = ['bash', '-c', '"$@" >/dev/null 2>&1; exit 70', '-'];
      return input.request.name === 'lost-reply' ? { ...planned, argv: [...mute, ...planned.argv] } : planned;
    });
    const later = site.info.fields.startAt ? { startAt: inAnHour() } : {};
    const { job, folder } = await app.start(bash('echo ran >>runs'), { name: 'lost-reply' });
    // This one leaves no record of its own, so only the scheduler's row can tell of it.
    const idle = await app.start(bash(awaitFile('never')), { name: 'lost-reply', resources: later });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', schedulerIds: [expect.any(String)] });
    expect(await folder.read('runs')).toBe('ran\n');
    await app.reaches(idle.job, { schedulerIds: [expect.any(String)] });
    await app.api.cancelJobs({ ids: [idle.job.id] });
    expect(await app.ended(idle.job)).toMatchObject({ state: 'cancelled' });
  });
}

function control(site) {
  const act = (job, action) => site.app.api.controlJobs({ ids: [job.id], action });
  /** True if the driver offers it; else checks that it is refused by name. */
  async function offers(job, action) {
    if (site.info.actions.includes(action)) return true;
    expect((await failureOf(act(job, action))).message).toContain(`cannot ${action}`);
    return false;
  }

  test('a waiting job says why, is held and released, and has its limit changed', async () => {
    const { app, info, driver, target, fixture } = site;
    const request = { resources: { startAt: inAnHour(), walltimeSeconds: 1200 } };
    if (!info.fields.startAt)
      return expect((await failureOf(app.send('true', request))).message).toContain('a start time');
    const { job } = await app.start(bash('true'), request);
    await app.api.refresh({ cluster: 'site' });
    const waiting = { state: fixture.postponedState ?? 'queued', startedAt: null };
    await app.reaches(job, waiting);
    const handle = { schedulerId: job.schedulerId, token: null, directory: null };
    if (driver.whyWaiting)
      expect(await site.ask(driver.whyWaiting(target, handle))).toMatchObject({
        findings: expect.any(Array),
      });
    if (await offers(job, 'hold')) {
      await act(job, 'hold');
      await app.reaches(job, { state: 'held' });
      await act(job, 'release');
      await app.reaches(job, waiting);
    }
    if (info.changes.includes('walltimeSeconds')) {
      await app.api.changeJob({ id: job.id, walltimeSeconds: 600 });
      await app.reaches(job, { limitSeconds: 600 });
    }
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
  });

  test('a running job is suspended, resumed and requeued where users may', async () => {
    const { app, eventually } = site;
    const { job, folder } = await app.start(bash('echo up >ready', awaitFile('go')));
    await eventually(async () => expect(await folder.read('ready')).toBe('up\n'));
    await app.api.refresh({ cluster: 'site' });
    await app.reaches(job, { state: 'running' });
    if (await offers(job, 'suspend')) {
      await act(job, 'suspend');
      await app.reaches(job, { state: 'suspended' });
      await act(job, 'resume');
      await app.reaches(job, { state: 'running' });
    }
    if (await offers(job, 'requeue')) {
      await act(job, 'requeue');
      await app.reaches(job, {
        attempts: 2,
        state: expect.stringMatching(/queued|running/),
        schedulerIds: [job.schedulerId],
      });
    }
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
  });
}

function arrays(site) {
  test('a sweep keeps its throttle, runs each row once, and reruns only what failed or was cancelled', async () => {
    const { app, eventually } = site;
    const values = ['007', 'fails', `é "a" $(x) \\n`, 'cancelled', 'last'];
    const { job, folder } = await app.start(
      bash(
        'echo $JOBDECK_ROW >>runs',
        'printf "<%s>\\n" "$value"',
        awaitFile('go'),
        '[ "$value" != fails ] || [ -e mended ] || exit 7',
      ),
      { sweep: sweepOf(values, { throttle: 2 }) },
    );
    await eventually(async () => expect(lines(await folder.read('runs'))).toEqual(['1', '2']));
    await app.api.refresh({ cluster: 'site' });
    await app.reaches(job, { state: 'running', throttle: 2, taskCounts: { running: 2 } });
    await app.api.cancelTasks({ id: job.id, tasks: '4' });
    await app.reaches(job, { taskCounts: { running: 2, cancelled: 1 } });
    expect(lines(await folder.read('runs'))).toEqual(['1', '2']);
    await folder.write('go');
    expect((await app.ended(job)).taskCounts).toEqual({ succeeded: 3, failed: 1, cancelled: 1 });
    expect((await app.show(job)).tasks).toContainEqual(
      expect.objectContaining({ index: 2, state: 'failed', exitCode: 7 }),
    );

    await folder.write('mended');
    await app.api.rerun({ id: job.id, failedOnly: true, resources: { walltimeSeconds: 900 } });
    expect(await app.ended(job)).toMatchObject({
      state: 'succeeded',
      limitSeconds: 900,
      taskCounts: { succeeded: 5 },
    });
    expect(lines(await folder.read('runs'))).toEqual(['1', '2', '2', '3', '4', '5']);
    for (const [position, value] of values.entries())
      expect(await app.log(job, { task: position + 1 })).toContain(`<${value}>\n`);
  });

  test('a script’s own array is one job, and a retry runs its one failed task under the same index', async () => {
    const { app, fixture } = site;
    if (!fixture.arrayDirective) {
      const { job } = await app.start(bash('true'), { sweep: sweepOf(['only']) });
      return expect((await app.ended(job)).taskCounts).toEqual({ succeeded: 1 });
    }
    const index = `$${fixture.taskVariable}`;
    const all = (fixture.arrayIndexes ?? [1, 2, 3]).map(String);
    const { job, folder } = await app.start(
      bash(
        fixture.arrayDirective,
        `echo ${index} >>runs`,
        fixture.lastTaskVariable ? `echo $${fixture.lastTaskVariable} >>bounds` : '',
        `[ ${index} != 2 ] || ! mkdir tried 2>/dev/null`,
      ),
      { retry: { times: 1, on: ['exit'] } },
    );
    expect(await app.ended(job)).toMatchObject({
      state: 'succeeded',
      attempts: 2,
      taskCounts: { succeeded: 3 },
    });
    expect(lines(await folder.read('runs'))).toEqual([...all, '2'].toSorted((a, b) => a.localeCompare(b)));
    if (fixture.lastTaskVariable) expect(lines(await folder.read('bounds'))).toEqual(['3', '3', '3', '3']);
  });
}

function dependencies(site) {
  test('children follow their parents with Jobdeck closed, and never run after one that failed', async ({
    onTestFinished,
  }) => {
    const first = await site.newEngine(onTestFinished);
    const folder = await site.newFolder();
    const start = async (name, body, ...parents) =>
      (
        await first.start(bash(body, `echo ${name} >>runs`), {
          name,
          workdir: folder.path,
          after: parents.map(({ id }) => id),
        })
      ).job;
    const bad = await start('bad', `${awaitFile('go')}; echo bad >>runs; exit 3`);
    const good = await start('good', `${awaitFile('go')}; sleep 5`);
    const orphan = await start('orphan', 'true', bad);
    const child = await start('child', 'true', good);
    const isNative = site.driver.dependencies !== undefined;
    for (const job of [orphan, child]) expect(job.schedulerId !== null).toBe(isNative);
    await first.close();

    await folder.write('go');
    if (isNative) await site.eventually(async () => expect(await folder.read('runs')).toContain('child'));
    const second = site.reopen(first, onTestFinished);
    expect(await second.ended(bad)).toMatchObject({ state: 'failed', exitCode: 3 });
    expect(await second.ended(child)).toMatchObject({ state: 'succeeded' });
    await second.reaches(orphan, { state: 'skipped' });
    const runs = (await folder.read('runs')).split('\n').filter((name) => name !== 'bad');
    expect(runs).toEqual(['good', 'child', '']);
  });
}

function outsideJobs(site) {
  test('jobs from a terminal appear, are followed as one, and stay in the history', async ({
    onTestFinished,
  }) => {
    const { app, fixture, driver, target } = site;
    if (!fixture.submit) {
      const failure = await failureOf(app.api.followJobs({ cluster: 'site', schedulerIds: ['1'] }));
      return expect(failure.code).toBe('not-found');
    }
    const waitThen = async (ending) => {
      const gate = await site.newFolder();
      const script = bash(fixture.nameDirective ?? '', 'echo hello', awaitFile(`${gate.path}/go`), ending);
      const { printed } = await site.submitFromTerminal(script);
      return { gate, printed, job: await app.found(printed) };
    };
    const failing = await waitThen('exit 3');
    await app.reaches(failing.job, { state: 'running', origin: 'outside', name: 'mine', request: null });
    if (!fixture.hidesLiveLogs)
      await site.eventually(async () => expect(await app.log(failing.job)).toContain('hello\n'));
    const handle = { schedulerId: failing.job.schedulerId, token: null, directory: null };
    if (driver.fetchScript)
      expect(await site.ask(driver.fetchScript(target, handle))).toContain('echo hello');
    await failing.gate.write('go');
    await app.reaches(failing.job, { state: 'failed', exitCode: 3 });

    const endless = await waitThen('true');
    const schedulerIds = [failing.job.schedulerId, endless.job.schedulerId];
    const both = await app.api.followJobs({ cluster: 'site', schedulerIds });
    await app.reaches(both, { state: 'running', schedulerIds, taskCounts: { failed: 1, running: 1 } });
    expect(await app.log(both, { task: 1 })).toContain('hello\n');
    await app.api.cancelJobs({ ids: [both.id] });
    expect((await app.ended(both)).taskCounts).toEqual({ failed: 1, cancelled: 1 });
    expect(await app.found(failing.printed)).toMatchObject({ id: both.id });

    const newcomer = await site.newEngine(onTestFinished);
    expect(await newcomer.found(failing.printed)).toMatchObject({
      state: 'failed',
      exitCode: 3,
      name: 'mine',
    });
  });
}

function requests(site) {
  test('a log that is named at submission beats the script’s, and an array can be asked for there', async () => {
    const { app, info, fixture } = site;
    const cluster = await app.cluster('site');
    if (!info.ownOptions.log)
      return expect(() => withSpelled({}, { log: 'a' }, cluster)).toThrow('cannot take --log');
    const theirs = info.directivePrefix ? [`${info.directivePrefix} -o theirs.log`] : [];
    const { job, folder } = await app.start(bash(...theirs, 'echo out; echo err >&2'), {
      resources: withSpelled({}, { log: 'run.log' }, cluster),
    });
    await app.reaches(job, { state: 'succeeded' });
    await site.eventually(async () => expect(await folder.read('run.log')).toContain('out\nerr\n'));
    if (!info.ownOptions.array) return;
    const array = await app.start(bash(`touch ran-$${fixture.taskVariable}`), {
      resources: withSpelled({}, { array: '2-3' }, cluster),
    });
    await app.reaches(array.job, { state: 'succeeded', taskCounts: { succeeded: 2 } });
    expect(await site.terminal(`cd ${array.folder.path} && echo ran-*`)).toBe('ran-2 ran-3\n');
  });

  test('what the scheduler cannot express is refused by name', async () => {
    const field = RESOURCE_NAMES.findLast(
      (name) => !site.info.fields[name] && /Image|Environment|qos/.test(name),
    );
    expect(await failureOf(site.app.send('true', { resources: { [field]: 'x' } }))).toMatchObject({
      code: 'invalid',
      field,
    });
  });

  test('an unknown queue is refused, also in a dry run, with the field to correct', async () => {
    const { app, info, driver, target } = site;
    const request = { resources: { queue: 'nosuchqueue' } };
    if (!info.fields.queue) return expect((await failureOf(app.send('true', request))).field).toBe('queue');
    const { job, refusal } = await app.send(bash('true'), request);
    expect(refusal).toMatchObject({ code: 'refused', field: 'queue' });
    expect(job).toMatchObject({ state: 'failed', schedulerId: null });
    if (!driver.dryRun) return;
    const { request: sent, folder, workdir } = await app.show(job);
    const input = {
      request: sent,
      target,
      token: '0123456789abcdef-1',
      folder,
      directory: folder,
      workdir,
      wrapperPath: `${folder}/wrapper.sh`,
      array: null,
      after: [],
    };
    expect((await site.ask(driver.dryRun({ ...input, resources: sent.resources }))).refusal).toMatchObject({
      field: 'queue',
    });
    expect(
      (await site.ask(driver.dryRun({ ...input, resources: { ...sent.resources, queue: site.queue } })))
        .refusal,
    ).toBeNull();
  });

  test('the cluster tells its queues and nodes', async () => {
    const { app, info, driver, target } = site;
    const { queues } = await app.api.clusterChoices({ cluster: 'site' });
    expect(queues.some(({ isOpen }) => isOpen)).toBe(Boolean(info.fields.queue));
    const { nodes } = await app.api.clusterCapacity({ cluster: 'site' });
    expect(nodes.some(({ isUp, cpus }) => isUp && cpus > 0)).toBe(info.hasQueue);
    for (const { cpus, freeCpus } of nodes) expect(freeCpus).toBeLessThanOrEqual(cpus);
    const others = driver.listOthers ? await site.ask(driver.listOthers(target, null)) : [];
    expect(others.map(({ user }) => user)).not.toContain(target.user);
  });
}

/** `options` are a connection, the cluster's other settings, and the `resources` that every job needs there. */
export function conformance(options) {
  if (process.env.JOBDECK_RECORD) recordDrivers(() => site);
  const site = siteAt(options);
  site.queue = options.resources?.queue;
  describe.concurrent('conformance', () => {
    for (const scenarios of [outcomes, dependencies, arrays, outsideJobs, control, requests]) scenarios(site);
  });
}
