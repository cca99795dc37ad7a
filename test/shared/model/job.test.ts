import { expect, test } from 'vitest';
import { shownSchedulerId } from '../../../shared/model/job.ts';

test.each([
  ['not yet submitted', { attempts: 0, schedulerId: null, schedulerIds: [] }, null],
  ['submitted again', { attempts: 2, schedulerId: '7', schedulerIds: ['7', '9'] }, '9'],
  ['an array in two chunks', { attempts: 1, schedulerId: '7', schedulerIds: ['7', '9'] }, '7'],
])('the id shown for a job that is %s', (_, job, shown) => {
  expect(shownSchedulerId(job)).toBe(shown);
});
