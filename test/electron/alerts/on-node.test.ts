// The program that jobs source, on a stand-in for a node with no way out: its curl works only behind its ssh.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installCommand } from '../../../electron/alerts/install.ts';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { scratchFolder } from '../../support/folders.ts';

const STAND_INS = {
  curl: '[ -n "$ON_LOGIN" ] || { printf "000 0"; exit 7; }; { cat; echo; } >>"$HOME/told"; echo "$*" >>"$HOME/options"; printf "200 9"',
  ssh: 'echo "$5" >>"$HOME/logins"; echo Welcome; ON_LOGIN=yes exec sh -c "$6"',
};
const JOB = `subject=key.0 round=0 name=train step= tasks=0 limit=3600 SLURM_JOB_ID=7 jd_id=7 jd_restarts=0
  jd_start="report $(date +%s)" jd_how='exit 0' jd_status=0 jd_stopped_by=-`;

function node() {
  const home = scratchFolder();
  const [bin, folder] = [join(home, 'bin'), join(home, 'key', 'webhook')];
  mkdirSync(bin);
  for (const [name, code] of Object.entries(STAND_INS))
    writeFileSync(join(bin, name), `#!/bin/sh\n${code}\n`, { mode: 0o755 });
  const bash = (script) =>
    execFileSync('bash', ['-c', `${script}\ntrue`], {
      cwd: home,
      env: { HOME: home, PATH: `${bin}:${process.env.PATH}` },
      encoding: 'utf8',
    });
  const cluster = {
    scheduler: slurm,
    host: { home, name: 'login.invalid' },
    record: {
      name: 'nova',
      key: 'key',
      settings: { jobsFolder: '~', connection: { kind: 'ssh', reconnect: true } },
    },
  };
  const webhook = { address: 'http://127.0.0.1/', service: 'json', events: ['start', 'end'], logLines: 0 };
  bash(`${installCommand(cluster, webhook).script}\n: >told; : >logins; : >log`);
  const read = (name) => readFileSync(join(home, name), 'utf8');
  return {
    read,
    test: () => JSON.parse(bash(`bash ${folder}/call.sh test`)),
    hook: (event, lines = '') =>
      bash(`exec 2>>log\n${JOB}\n${lines}\n(. ${folder}/call.sh ${event}; wait) 2>/dev/null`),
    told: () =>
      read('told')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line).title),
  };
}

test('a job goes through the login node only once a test has shown that it can', () => {
  const { read, hook, told, ...place } = node();
  hook('start');
  expect([read('key/webhook/key.0.start'), read('logins')]).toEqual(['failed running\n', '']);
  expect(place.test()).toEqual({ direct: 'failed curl-7', relayed: 'sent' });
  hook('end');
  expect([told(), read('key/webhook/key.0.end')]).toEqual([
    ['Test alert from a job', 'train succeeded'],
    'sent succeeded\n',
  ]);
});

test('only the call that a job has to stay for hangs up on a slow service, also through the login node', () => {
  const { read, hook, ...place } = node();
  place.test();
  hook('start');
  hook('end');
  const calls = read('options').trim().split('\n');
  expect(calls.map((options) => options.includes('--speed-time 1'))).toEqual([false, false, true]);
});

test.each([
  [[90, 50], 'Ran for 2m 20s in 2 parts'],
  [[50], expect.stringMatching(/^Ran for \w+ in part 2$/)],
])('with the ends of parts of %j s on record, the second says so', (lengths, facts) => {
  const { hook, read, ...place } = node();
  place.test();
  const ends = lengths.map(
    (seconds) => `echo report key 7 - 0 n1 100 ${100 + seconds} exit 0 - . >>record.-`,
  );
  hook('end', [...ends, 'jd_part=2 jd_directory=. jd_task=-'].join('; '));
  expect(JSON.parse(read('told').trim().split('\n').at(-1)).text.split(' · ')[0]).toEqual(facts);
});

test.each([
  [['succeeded'], 'timed_out', 'train ran out of time', 'did not succeed · 1 of the others had succeeded'],
  [['failed'], 'succeeded', 'train failed', 'succeeded · 1 of the others had not succeeded'],
  [['succeeded', 'succeeded'], 'succeeded', 'train succeeded', 'succeeded · 2 of the others had succeeded'],
])(
  'beside tasks that ended as %j, a sweep whose rerun ends as %s is told as a whole',
  (others, last, title, facts) => {
    const { hook, read, ...place } = node();
    place.test();
    const before = ['failed', ...others].map(
      (ending, task) => `echo told 0 ${ending} . >submission-1/record.${task}`,
    );
    const rerun = 'round=1 tasks=1 jd_task=0 jd_directory=./submission-2';
    const stop = last === 'timed_out' ? 'jd_stopped_by=guard' : ':';
    hook('end', ['mkdir submission-{1,2}', ...before, rerun, stop].join('; '));
    expect(JSON.parse(read('told').trim().split('\n').at(-1))).toMatchObject({
      title,
      text: expect.stringContaining(`1 of 1 tasks that ran again ${facts} · nova`),
    });
  },
);

test.skipIf(process.platform !== 'linux')(
  'a job that goes on says nothing of its parts, and a stopped one only what Slurm has told it',
  () => {
    const { hook, told, ...place } = node();
    place.test();
    const stopped = (cause) =>
      `jd_stopped_by=signal; echo 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2030-01-01T12:00:00 ${cause} ***' >log`;
    hook('end', `jd_continues=1; ${stopped('DUE TO TIME LIMIT')}`);
    hook('start', 'jd_restarts=1');
    hook('end', stopped('DUE TO JOB REQUEUE'));
    hook('end', stopped('DUE TO PREEMPTION'));
    hook('start', 'jd_restarts=2');
    hook('end', `${stopped('DUE TO TIME LIMIT')}; SLURM_JOB_ID=8`);
    expect(told().slice(1)).toEqual(['train was interrupted', 'train was stopped']);
  },
);
