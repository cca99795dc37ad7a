import { expect, onTestFinished, test, vi } from 'vitest';
import { Publisher } from '../../../electron/engine/publisher.ts';
import { JobRepository } from '../../../electron/jobs/repository.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster-settings.ts';
import { acceptedJob, accounted, after, row, T0 } from '../../support/job-events.ts';
import { scratchFolder } from '../../support/folders.ts';

/** A real repository of `live` queued jobs, and `old` ones that ended last week. */
function publishing(live, old = 0) {
  vi.useFakeTimers({ now: T0 + 7 * 86_400_000 });
  const db = openDatabase(`${scratchFolder()}/jobdeck.db`);
  onTestFinished(() => void (db.close(), vi.useRealTimers()));
  const settings = clusterSettingsSchema.parse({ connection: { kind: 'local' } });
  const record = { name: 'lab', key: 'k', scheduler: 'slurm', settings, host: null };
  new ClusterStore(db).save({ ...record, checkedAt: null, accountedUntil: null });
  const repository = new JobRepository(new JobStore(db));
  const copies = (length, { submissions: [submission] }) =>
    Array.from({ length }, () => ({
      cluster: 'lab',
      own: null,
      submissions: [{ ...submission, token: null, sent: null }],
    }));
  const ended = after(acceptedJob(), [accounted(row('accounting', 'succeeded', { endedAt: T0 }))]);
  repository.archive([...copies(old, ended), ...copies(live, acceptedJob())], Date.now());
  const publisher = new Publisher(() => []);
  repository.subscribe((jobs) => publisher.changed(jobs));
  return {
    change: (ids, event) => repository.record(ids.map((id) => ({ id, event }))),
    /** Keeps jobs as a page does. */
    watch: () => {
      const shown = new Map();
      const changed = ({ jobs = [], removedJobIds = [] }) => {
        for (const job of jobs) shown.set(job.id, job);
        for (const id of removedJobIds) shown.delete(id);
      };
      const watcher = { changed };
      changed({ jobs: publisher.add(watcher, repository.listed()) });
      return { shown, leave: () => publisher.remove(watcher) };
    },
  };
}

const note = (text) => ({ kind: 'annotate', note: text });

test.each([
  [1000, 0],
  [1200, 1100],
])('a snapshot of %i live and %i old jobs arrives whole, with what changes meanwhile', (live, old) => {
  const { watch, change } = publishing(live, old);
  const { shown } = watch();
  const [last, first] = [1, live + old];
  change([first, last], note('new'));
  change([first - 1, last + 1], { kind: 'delete' });
  vi.runAllTimers();
  expect(shown.size).toBe(live + old - 2);
  expect([shown.get(`j${first}`).note, shown.get(`j${last}`).note]).toEqual(['new', 'new']);
});

test('more changes than fit in one message all arrive', () => {
  const { watch, change } = publishing(1100);
  const { shown } = watch();
  vi.runAllTimers();
  change(
    Array.from({ length: 1100 }, (_, position) => position + 1),
    note('new'),
  );
  vi.runAllTimers();
  expect([...shown.values()].filter((job) => job.note === 'new')).toHaveLength(1100);
});

test('a change that was due to a watcher who left does not overwrite the next one’s snapshot', () => {
  const { watch, change } = publishing(1);
  const { leave } = watch();
  change([1], note('old'));
  leave();
  change([1], note('new'));
  const { shown } = watch();
  vi.runAllTimers();
  expect(shown.get('j1').note).toBe('new');
});

test('a poll that changes nothing sends only its time, and any other change the whole list', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clusters = ['a', 'b'].map((name) => ({ name, checkedAt: null, checking: false, warnings: [] }));
  const publisher = new Publisher(() => clusters);
  const changed = vi.fn();
  publisher.add({ changed }, [].values());
  const sentAfter = (change) => {
    changed.mockClear();
    change();
    publisher.changed();
    vi.runAllTimers();
    return changed.mock.calls.flat();
  };
  expect(sentAfter(() => {})).toEqual([{ clusters }]);
  expect(sentAfter(() => {})).toEqual([]);
  expect(sentAfter(() => (clusters[1].checkedAt = 'noon'))).toEqual([
    { checks: { b: { checkedAt: 'noon', checking: false } } },
  ]);
  expect(sentAfter(() => clusters[0].warnings.push('slow'))).toEqual([{ clusters }]);
});
