import { beforeEach, expect, test } from 'vitest';
import { useClusters } from '../../../renderer/clusters/clusters-store.ts';
import {
  applyJobChanges,
  replaceJobs,
  revealJob,
  selectOnly,
  useJobs,
} from '../../../renderer/jobs/jobs-store.ts';
import { openJob, showView, useNavigation } from '../../../renderer/navigation/navigation-store.ts';

const job = (id, state) => ({ id, state, cluster: 'nova' });

beforeEach(() => {
  for (const store of [useJobs, useNavigation]) store.setState(store.getInitialState(), true);
  replaceJobs([job('j1', 'queued'), job('j2', 'failed')]);
});

test.for([
  ['a job that starts', [job('j1', 'running')], [], false],
  ['a job that ends', [job('j1', 'succeeded')], [], true],
  ['an ended job that is rerun', [job('j2', 'queued')], [], true],
  ['a deleted job', [], ['j2'], true],
])('whether history is read again after %s', ([, changed, removed, isReadAgain]) => {
  const before = useJobs.getState().endedRevision;
  applyJobChanges(changed, removed);
  expect(useJobs.getState().endedRevision > before).toBe(isReadAgain);
});

test('a change leaves the other jobs as the same objects, and a deletion is remembered', () => {
  const untouched = useJobs.getState().jobs.get('j1');
  applyJobChanges([job('j3', 'queued')], ['j2']);
  const { jobs, deletedIds } = useJobs.getState();
  expect([[...jobs.keys()], [...deletedIds]]).toEqual([['j1', 'j3'], ['j2']]);
  expect(jobs.get('j1')).toBe(untouched);
});

test('a selection outlasts opening a job, but not another view', () => {
  selectOnly(['j1']);
  openJob('j2');
  expect(useJobs.getState().selectedIds.size).toBe(1);
  showView('history');
  expect(useJobs.getState().selectedIds.size).toBe(0);
});

test.for([
  [null, null],
  ['other', 'nova'],
])('revealing a job from cluster %s shows %s, with no filter', ([from, shown]) => {
  useJobs.setState({ filter: 'problems', search: 'x' });
  useNavigation.setState({ view: 'files', cluster: from });
  revealJob(job('j1', 'queued'));
  expect(useJobs.getState()).toMatchObject({ filter: 'all', search: '' });
  expect(useNavigation.getState()).toMatchObject({ view: 'jobs', cluster: shown, openJobId: 'j1' });
});

test.for([
  ['charts', 'charts'],
  ['files', 'jobs'],
])('a job opened from %s shows in %s', ([from, view]) => {
  showView(from);
  openJob('j1');
  expect(useNavigation.getState().view).toBe(view);
});

test('the jobs of a removed cluster go with it', () => {
  useClusters.setState({ clusters: [{ name: 'nova' }, { name: 'local' }] });
  applyJobChanges([{ ...job('j3', 'running'), cluster: 'local' }], []);
  useClusters.setState({ clusters: [{ name: 'local' }] });
  expect([...useJobs.getState().jobs.keys()]).toEqual(['j3']);
});
