// The reply is a stand-in, written in the columns that the query asks for.
import { expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';

test.for([
  ['Resources', 1_800_086_400_000],
  ['AssocGrpBillingMinutes', null],
  ['PartitionTimeLimit', null],
  ['None', null],
])('the start that Slurm plans for a job that waits for %s is passed on as %s', ([reason, estimate]) => {
  const stdout = `job|physics|paid|7|normal|1000|1800086400|1800000000|1-06:00:00|(null)|(null)|${reason}|\nnow|1800000000\n`;
  const query = slurm.whyWaiting({ server: null, user: 'ada', traits: {} }, { schedulerId: '7' });
  expect(query.parse({ status: 0, stdout, stderr: '' }).estimatedStartAt).toBe(estimate);
});

test.each([
  [[2000, 2000], true],
  [[2000, 900], false],
  [[], false],
])('an array whose tasks may start at %j is early at 1000: %s', (times, isEarly) => {
  const rows = times.map((time, task) => `job|physics|batch|7_${task}|normal|1|N/A|${time}|10:00|||None|\n`);
  const query = slurm.whyWaiting({ user: 'ada', server: null, traits: {} }, { schedulerId: '7' });
  expect(query.parse({ status: 0, stdout: `${rows.join('')}now|1000\n`, stderr: '' }).isEarly).toBe(isEarly);
});
