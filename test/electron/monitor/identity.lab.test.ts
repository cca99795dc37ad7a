// Which job an id, a token or a folder stands for. These change the whole lab, or the clock, so they take turns.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import {
  containing,
  eventually,
  insteadOfSbatch,
  labForFile,
  openSite,
  warningOf,
} from '../../support/site.ts';

const lab = labForFile('identity', ['MinJobAge=2']);
const TWO_DAYS_MS = 2 * 86_400_000;

const inAccounting = (sql) =>
  lab.admin(
    'mariadb',
    '--no-defaults',
    `--socket=${join(lab.folder, 'db', 'socket')}`,
    `--execute=${sql}`,
    'slurm_acct_db',
  );
const sbatchIn = (site, options) => lab.terminal(`cd ${site.workdir} && sbatch --parsable ${options}`);
const jobsOf = async (site) =>
  (await site.api.listJobs({})).filter(({ workdir }) => workdir === site.workdir);

// It must come first, as a controller that has lost its state counts from 1 again.
test('after the controller loses its state, strangers with our ids are neither ours nor cancelled', async (context) => {
  const site = await openSite(lab, context, { lagSeconds: 0 });
  const ours = [await site.submit('first', '', ['--hold']), await site.submit('second', '', ['--hold'])];
  await site.reaches('second', { state: 'held' });
  site.relay.block();
  await site.clusterReaches({ stale: true });
  await site.api.cancelJobs({ ids: [ours[1].id] });
  await site.stop();

  await lab.control('stop', 'slurmctld');
  for (const file of ['job_state', 'job_state.old']) rmSync(join(lab.folder, 'state', file), { force: true });
  await inAccounting('DELETE FROM lab_job_table');
  await lab.control('up');
  // The second has even the same name.
  const ids = [
    await sbatchIn(site, '-J other --wrap true'),
    await sbatchIn(site, '-J second --hold --wrap true'),
  ];
  expect(ids).toEqual(ours.map(({ schedulerId }) => schedulerId));

  site.relay.mend();
  await site.start();
  await eventually(async () =>
    expect(
      (await jobsOf(site)).map(({ origin, name, state }) => `${origin} ${name} ${state}`).toSorted(),
    ).toEqual([
      'jobdeck first unknown',
      'jobdeck second unknown',
      'outside other succeeded',
      'outside second held',
    ]),
  );
  expect(await site.queue('second')).toEqual([{ id: ids[1], state: 'PENDING' }]);
});

test('a later job that runs our wrapper again is a job of its own', async (context) => {
  const site = await openSite(lab, context);
  const job = await site.submit('job', 'mkdir once || exit 3', ['--hold']);
  const { folder, command } = await site.api.showJob({ id: job.id });
  const copy = await lab.terminal(
    `cp ${folder}/submission-1/wrapper.sh ${site.path('again.sh')}; ${command.replace(/\S+wrapper\.sh'?/, 'again.sh')}`,
  );
  await lab.admin('scontrol', 'release', job.schedulerId);
  await site.reaches('job', { state: 'succeeded' });
  await lab.admin('scontrol', 'release', copy);
  await eventually(async () =>
    expect(await jobsOf(site)).toMatchObject([
      { origin: 'jobdeck', state: 'succeeded', exitCode: 0, attempts: 1 },
      { origin: 'outside', state: 'failed', schedulerId: copy },
    ]),
  );
});

/** The job has run, and two days have passed, but the engine died before it heard of any of it. */
async function ranUnheard(context, purge) {
  const site = await openSite(lab, context, {
    killable: true,
    setup: insteadOfSbatch('echo called >>$here/calls; gate sbatch; command sbatch "$@"'),
  });
  site.send('job');
  await site.reached('sbatch');
  const job = { id: (await site.reaches('job', { state: 'submitting' })).id };
  const { folder } = await site.api.showJob(job);
  await site.stop();
  site.open('sbatch');
  await eventually(() => expect(site.runs('job')).toHaveLength(1));
  await site.queueReaches('job', []);
  const [id] = site.runs('job');
  await eventually(async () => expect(await lab.admin('sacct', '-nXj', id, '-o', 'state')).toBe('COMPLETED'));
  const earlier = ['submit', 'eligible', 'start', 'end'].map(
    (time) => `time_${time} = time_${time} - ${TWO_DAYS_MS / 1000}`,
  );
  await inAccounting(`UPDATE lab_job_table SET ${earlier.join()} WHERE id_job = ${id}`);
  const db = new Database(join(site.folder, 'jobdeck.db'));
  db.exec(
    `UPDATE submissions SET facts = json_set(facts, '$.sent.at', facts ->> '$.sent.at' - ${TWO_DAYS_MS})`,
  );
  db.close();
  await lab.terminal(purge(folder));
  return { site, job, id };
}

test('a job whose folder was purged is found in accounting, not sent again', async (context) => {
  const { site, job, id } = await ranUnheard(context, (folder) => `rm -r ${folder}/../../inbox ${folder}`);
  await site.start();
  // It is too old to be among the recent jobs.
  await eventually(async () =>
    expect(await site.api.showJob(job)).toMatchObject({ state: 'succeeded', schedulerIds: [id] }),
  );
  expect(site.lines('calls')).toHaveLength(1);
});

test.for([
  ['its folder', (folder) => `rm -r ${folder}/../../inbox ${folder}`],
  ['all files, but no folders', (folder) => `find ${folder}/../.. -type f -delete`],
])(
  'a job of which accounting knows nothing is not sent again after a purge of %s',
  async ([, purge], context) => {
    const { site, id } = await ranUnheard(context, purge);
    await inAccounting(`DELETE FROM lab_job_table WHERE id_job = ${id}`);
    await site.start();
    await site.reaches('job', { needsDecision: true, reason: containing('have been removed') });
    await site.refresh();
    await site.reaches('job', { needsDecision: true });
    expect(site.lines('calls')).toHaveLength(1);
  },
);

test('one login under two names lists each job once, and says so', async (context) => {
  const site = await openSite(lab, context);
  await site.submit('ours');
  await sbatchIn(site, '-J theirs --wrap true');
  await eventually(async () =>
    expect((await jobsOf(site)).map(({ state }) => state)).toEqual(['succeeded', 'succeeded']),
  );
  const { settings } = await site.cluster();
  expect(await site.api.addCluster({ name: 'again', settings })).toMatchObject(
    warningOf('lab signs in to the same account'),
  );
  expect((await jobsOf(site)).map(({ cluster }) => cluster)).toEqual(['lab', 'lab']);
});

test('a cluster that has jobs refuses the login of another user', async (context) => {
  const site = await openSite(lab, context);
  await site.submit('job');
  const { settings } = await site.cluster();
  // The lab has one user, so this login only claims to be another.
  const other = { ...settings, setup: 'id() { echo grace; }' };
  expect(await failureOf(site.api.updateCluster({ cluster: 'lab', settings: other }))).toMatchObject({
    message: 'lab holds the jobs of ada, but this login is grace’s.',
  });
  await site.reaches('job', { state: 'succeeded' });
});

test('polls go on when this computer’s clock is set back an hour', async (context) => {
  const site = await openSite(lab, context);
  await site.submit('job', 'gate end');
  await site.reaches('job', { state: 'running' });
  const realNow = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() - 3_600_000);
  onTestFinished(() => clock.mockRestore());
  await site.refresh();
  site.open('end');
  await site.reaches('job', { state: 'succeeded' });
});
