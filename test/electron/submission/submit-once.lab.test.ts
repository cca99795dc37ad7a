// The engine is killed after each step of the submit protocol. Shell functions hold the real commands at that step.
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../../support/engine.ts';
import { containing, eventually, insteadOfSbatch, labForFile, openSite } from '../../support/site.ts';

const lab = labForFile('protocol');

// Tidying would remove the wrapper, and so stop a late copy before the protocol has to.
const killableSite = (context, setup) =>
  openSite(lab, context, { killable: true, keepTemporaryFiles: true, setup });
/** Only the first submission goes through `body`. */
const firstSbatch = (body) => insteadOfSbatch(`if first; then ${body}; else command sbatch "$@"; fi`);
const atClaim = (body) =>
  `mkdir() { if [[ $2 = */submission-1 ]] && first; then ${body}; else command mkdir "$@"; fi; }`;
/** Ends the process group of the hand-over, as a restart of the login node would. */
const DIE = 'kill -KILL 0';

async function crash(site) {
  await site.stop();
  await site.start();
}

async function directoryOf(site, job) {
  return join((await site.api.showJob({ id: job.id })).folder, 'submission-1');
}

/** `copies` are the states of everything that reached Slurm. */
async function ranOnce(site, copies = ['COMPLETED']) {
  const job = await site.reaches('job', { state: 'succeeded', attempts: 1 });
  await site.queueReaches('job', copies);
  expect(site.runs('job')).toEqual(job.schedulerIds);
  expect(job.schedulerIds).toHaveLength(1);
  return job;
}

/** Submits into a link that has gone silent, and returns that link with the request in it. */
async function sendIntoSilence(site) {
  const line = site.relay.line();
  line.hold();
  site.send('job');
  await site.reaches('job', { state: 'submitting' });
  // Nothing else that is sent comes near the size of the wrapper.
  await eventually(() => expect(line.heldBytes).toBeGreaterThan(4000));
  return line;
}

describe.concurrent('a job runs exactly once when the engine is killed', () => {
  test('after the intent is stored', async (context) => {
    const site = await killableSite(context);
    site.relay.block();
    await site.clusterReaches({ stale: true });
    expect(await site.submit('job')).toMatchObject({ state: 'waiting' });
    await site.stop();
    site.relay.mend();
    await site.start();
    await ranOnce(site);
  });

  test('after the request has left, and it never arrives', async (context) => {
    const site = await killableSite(context);
    const line = await sendIntoSilence(site);
    await site.stop();
    line.cut();
    await site.start();
    await ranOnce(site);
  });

  test('after the request has left, and it arrives once we have won the claim', async (context) => {
    const site = await killableSite(
      context,
      'mkdir() { command mkdir "$@" || { echo "$*" >>$here/lost-claims; false; }; }',
    );
    const line = await sendIntoSilence(site);
    await crash(site);
    const directory = await directoryOf(site, await ranOnce(site));
    expect(site.lines('lost-claims')).toEqual([]);
    line.deliver();
    await eventually(() => expect(site.lines('lost-claims')).toEqual([directory]));
    await site.refresh();
    expect(readdirSync(directory)).toEqual(['abandoned']);
    await ranOnce(site);
  });

  test.for([
    ['after the job’s folder is made', `command mkdir "$1"; gate step; ${DIE}`],
    ['after the claim', `command mkdir "$@"; gate step; ${DIE}`],
    ['while the script is written', `command mkdir "$@"; : >"$1/script"; gate step; ${DIE}`],
  ])('%s', async ([, body], context) => {
    const site = await killableSite(context, atClaim(body));
    site.send('job');
    await site.reached('step');
    await crash(site);
    site.open('step');
    await ranOnce(site);
  });

  test('after the files are written, and sbatch never runs', async (context) => {
    const site = await killableSite(context, firstSbatch(`gate step; ${DIE}`));
    site.send('job');
    await site.reached('step');
    await site.stop();
    site.open('step');
    await site.start();
    expect(readdirSync(await directoryOf(site, await ranOnce(site)))).toContain('revoked');
  });

  test('while sbatch runs, which outlives the connection and keeps its reply', async (context) => {
    const site = await killableSite(context, firstSbatch('gate step; command sbatch "$@"'));
    site.send('job');
    await site.reached('step');
    await site.stop();
    site.relay.cut();
    site.open('step');
    await site.queueReaches('job', ['COMPLETED']);
    await site.start();
    await ranOnce(site);
  });

  test('after Slurm took the job, and the reply is lost for good', async (context) => {
    // Held, so that only its token in the queue can lead to it.
    const site = await killableSite(
      context,
      firstSbatch(`command sbatch --hold "$@" >/dev/null; gate step; ${DIE}`),
    );
    site.send('job');
    await site.reached('step');
    await site.stop();
    site.open('step');
    await site.start();
    const [{ id }] = await site.queue('job');
    await site.reaches('job', { state: 'held', schedulerId: id });
    await lab.admin('scontrol', 'release', id);
    await ranOnce(site);
  });

  test('after the reply is kept, and before it reaches us', async (context) => {
    const site = await killableSite(context);
    site.relay.line().dropReplies();
    site.send('job');
    await site.queueReaches('job', ['COMPLETED']);
    await crash(site);
    await ranOnce(site);
  });

  test('after the reply is stored, and the client asks again', async (context) => {
    const site = await killableSite(context);
    const submission = { cluster: 'lab', key: '0123456789abcdef', request: site.request('job') };
    const { job } = await site.api.submit(submission);
    await crash(site);
    expect((await site.api.submit(submission)).job).toMatchObject({
      id: job.id,
      schedulerId: job.schedulerId,
    });
    await ranOnce(site);
  });
});

describe.concurrent('a revoked submission', () => {
  test('exits without running the script if it reaches Slurm late', async (context) => {
    const site = await killableSite(context, firstSbatch('gate step; command sbatch "$@"'));
    site.send('job');
    await site.reached('step');
    await crash(site);
    await site.reaches('job', { state: 'succeeded' });
    // A running engine might cancel the copy first.
    await site.stop();
    site.open('step');
    const [, late] = await site.queueReaches('job', ['COMPLETED', 'FAILED']);
    expect(site.read(`slurm-${late.id}.out`)).toContain('the script was not run');
    await site.start();
    await site.refresh();
    await ranOnce(site, ['COMPLETED', 'FAILED']);
    expect((await site.api.listJobs({})).map(({ schedulerId }) => schedulerId)).not.toContain(late.id);
  });

  test('is cancelled if its late copy waits in the queue', async (context) => {
    const site = await killableSite(context, firstSbatch('gate step; command sbatch --hold "$@"'));
    site.send('job');
    await site.reached('step');
    await crash(site);
    await site.reaches('job', { state: 'succeeded' });
    site.open('step');
    await ranOnce(site, ['COMPLETED', 'CANCELLED']);
  });

  test('never reaches Slurm if its request was held up between the claim and the files', async (context) => {
    const site = await killableSite(
      context,
      `${atClaim('command mkdir "$@"; gate step')}\n${insteadOfSbatch('echo called >>$here/calls; command sbatch "$@"')}`,
    );
    const line = site.relay.line();
    site.send('job');
    await site.reached('step');
    // The login node never learns that this connection is dead, so the request lives on.
    line.hold();
    await crash(site);
    const directory = await directoryOf(site, await site.reaches('job', {}));
    await eventually(() => expect(existsSync(join(directory, 'revoked'))).toBe(true));
    site.open('step');
    await eventually(() => expect(existsSync(join(directory, 'pending'))).toBe(true));
    await site.reaches('job', { state: 'succeeded' });
    await site.refresh();
    expect(site.lines('calls')).toHaveLength(1);
    await ranOnce(site);
  });
});

test.concurrent('a job whose reply is lost is found by its wrapper’s path, where the site takes the comment', async (context) => {
  const site = await killableSite(
    context,
    firstSbatch(`command sbatch "\${@:1:$#-1}" --comment=site "\${@: -1}" >/dev/null; ${DIE}`),
  );
  await site.submit('job', '', ['--hold']);
  const job = await site.reaches('job', { state: 'held' });
  await site.api.controlJobs({ ids: [job.id], action: 'release' });
  await ranOnce(site);
});

describe.concurrent('a submission that can be neither found nor revoked', () => {
  async function undecided(context) {
    const site = await killableSite(context, firstSbatch(`chmod a-w "$(dirname "\${@: -1}")"; ${DIE}`));
    await site.submit('job');
    const job = await site.reaches('job', {
      state: 'unconfirmed',
      needsDecision: true,
      reason: containing('might run it twice'),
    });
    return { site, job };
  }

  test('waits for the user, also over a restart, and goes again if they say so', async (context) => {
    const { site, job } = await undecided(context);
    await crash(site);
    await site.refresh();
    await site.reaches('job', { needsDecision: true });
    expect(await site.queue('job')).toEqual([]);
    await site.api.decideUnconfirmed({ id: job.id, sendAgain: true });
    await ranOnce(site);
    expect(await failureOf(site.api.decideUnconfirmed({ id: job.id, sendAgain: true }))).toMatchObject({
      message: containing('needs no decision'),
    });
  });

  test('is unknown once given up, and corrected if it runs after all', async (context) => {
    const { site, job } = await undecided(context);
    const { command } = await site.api.showJob({ id: job.id });
    expect(await site.api.decideUnconfirmed({ id: job.id, sendAgain: false })).toMatchObject({
      state: 'unknown',
      needsDecision: false,
    });
    const directory = await directoryOf(site, job);
    chmodSync(directory, 0o700);
    await lab.terminal(command);
    await ranOnce(site);
  });

  test('settles by itself once its folder can be written', async (context) => {
    const { site, job } = await undecided(context);
    chmodSync(await directoryOf(site, job), 0o700);
    await ranOnce(site);
  });
});

test.concurrent('a job that loses its token and is listed before the reply comes is one job', async (context) => {
  const site = await openSite(lab, context, {
    setup: firstSbatch(
      // A site's wrapper that submits a copy of the script, and takes the comment for itself.
      'cp "${@: -1}" $here/copy; id=$(command sbatch --hold "${@:1:$#-1}" $here/copy); scontrol update job=$id comment=site; gate step; echo $id',
    ),
  });
  const listed = async () =>
    (await site.api.listJobs({ cluster: 'lab' })).filter(({ workdir }) => workdir === site.workdir);
  site.send('job');
  await site.reached('step');
  await eventually(async () => expect((await listed()).map(({ origin }) => origin)).toContain('outside'));
  site.open('step');
  const { schedulerId } = await site.reaches('job', { state: 'held' });
  await lab.admin('scontrol', 'release', schedulerId);
  await ranOnce(site);
  expect(await listed()).toMatchObject([{ origin: 'jobdeck', state: 'succeeded' }]);
});

describe.concurrent('a backlog that shares its requests', () => {
  const names = Array.from({ length: 24 }, (_, position) => `job${position}`);

  async function sendBacklog(site, directivesOf = () => ['--hold']) {
    site.relay.block();
    await site.clusterReaches({ stale: true });
    for (const name of names) await site.submit(name, '', directivesOf(name));
    site.relay.mend();
    await site.refresh();
  }

  async function eachIsQueuedOnce(site, wanted) {
    for (const name of wanted) {
      const { schedulerIds } = await site.reaches(name, { state: 'held', attempts: 1 });
      expect((await site.queue(name)).map(({ id }) => id)).toEqual(schedulerIds);
    }
  }

  test('goes in whole around a refusal, with one sbatch for each job', async (context) => {
    const site = await openSite(lab, context, {
      setup: insteadOfSbatch('echo called >>$here/calls; command sbatch "$@"'),
    });
    await sendBacklog(site, (name) => ['--hold', ...(name === 'job1' ? ['--partition=nowhere'] : [])]);
    await eachIsQueuedOnce(site, names.toSpliced(1, 1));
    await site.reaches('job1', { state: 'failed', schedulerId: null });
    const { entries } = await site.api.activity({});
    const requests = entries.filter(({ purpose }) => purpose.startsWith('Submit'));
    expect(requests.length).toBeLessThan(names.length);
    expect(site.lines('calls')).toHaveLength(names.length);
    expect(requests.reduce((sum, { schedulerCalls }) => sum + schedulerCalls, 0)).toBe(names.length);
  });

  test('goes in exactly once when the engine is killed in the middle of one', async (context) => {
    const site = await killableSite(
      context,
      insteadOfSbatch('[[ $* != *name=job1\\ * ]] || gate sbatch; command sbatch "$@"'),
    );
    await sendBacklog(site);
    await site.reached('sbatch');
    await site.stop();
    site.open('sbatch');
    await site.start();
    await eachIsQueuedOnce(site, names);
  });
});
