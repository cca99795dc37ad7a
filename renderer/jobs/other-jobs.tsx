import { Button, Group, Modal, NativeSelect, TextInput } from '@mantine/core';
import { RefreshCw, Users } from 'lucide-react';
import { type ReactElement, useCallback, useState } from 'react';
import type { OtherJob } from '../../shared/capacity.ts';
import { clusterLabel } from '../../shared/cluster.ts';
import { formatDuration } from '../../shared/duration.ts';
import { searchWords } from '../../shared/job-search.ts';
import { plural } from '../../shared/words.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { useAge, useClock } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { closeDialog } from './dialog-store.ts';

const ASK_AGAIN_AFTER_MS = 10_000;

const HEADER = (
  <>
    <th style={{ width: 110 }}>User</th>
    <th>Name</th>
    <th style={{ width: 134 }}>State</th>
    <th style={{ width: 120 }}>Job id</th>
    <th style={{ width: 96 }}>Queue</th>
    <th className="right" style={{ width: 64 }}>
      CPUs
    </th>
    <th className="right" style={{ width: 136 }}>
      Used / limit
    </th>
  </>
);

function otherRow(job: OtherJob, position: number): ReactElement {
  const times = [job.elapsedSeconds, job.limitSeconds].map((seconds) =>
    seconds === null ? '–' : formatDuration(seconds),
  );
  return (
    <tr key={position}>
      <td>{job.user}</td>
      <td title={job.name}>{job.name}</td>
      <td>{job.state && <StateBadge state={job.state} />}</td>
      <td className="muted numeric" title={job.schedulerId}>
        {job.schedulerId}
      </td>
      <td>{job.queue}</td>
      <td className="right numeric">{job.cpus}</td>
      <td className="right numeric">{times.join(' / ')}</td>
    </tr>
  );
}

/** Asks the scheduler once on opening, and again only when told to. Choosing a queue narrows that one answer. */
export function OtherJobsDialog({ cluster, queue }: { cluster: string; queue: string | null }): ReactElement {
  const [askedAt, setAskedAt] = useState(Date.now);
  const [chosenQueue, setChosenQueue] = useState('');
  const [search, setSearch] = useState('');
  const { value, failure } = useAnswer(
    useCallback(
      async () => ({ askedAt, jobs: await api.listOtherJobs({ cluster, queue }) }),
      [cluster, queue, askedAt],
    ),
  );
  const age = useAge(value && new Date(value.askedAt).toISOString());
  const isTooSoon = useClock(({ now }) => now - askedAt < ASK_AGAIN_AFTER_MS);
  const queuesOf = (job: OtherJob): string[] => job.queue?.split(',') ?? [];
  const words = searchWords(search);
  const jobs = (value?.jobs ?? []).filter(
    (job) =>
      (chosenQueue === '' || queuesOf(job).includes(chosenQueue)) &&
      words.every((word) => `${job.user}\n${job.name}\n${job.schedulerId}`.toLowerCase().includes(word)),
  );
  const running = jobs.filter(({ state }) => state === 'running').length;
  return (
    <Modal
      opened
      onClose={closeDialog}
      size={920}
      title={`Other users’ jobs ${queue ? `in ${queue} ` : ''}on ${clusterLabel(cluster)}`}
    >
      <Group gap="xs" mb="sm">
        {queue === null && (
          <NativeSelect
            size="xs"
            aria-label="Queue"
            data={[
              { value: '', label: 'All queues' },
              ...[...new Set(value?.jobs.flatMap(queuesOf))].toSorted(),
            ]}
            value={chosenQueue}
            onChange={(event) => setChosenQueue(event.currentTarget.value)}
          />
        )}
        <TextInput
          size="xs"
          aria-label="Search other users’ jobs"
          placeholder="Search user, name, id…"
          data-autofocus
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
        <p className="muted numeric" style={{ marginLeft: 'auto' }}>
          {value && `${plural(jobs.length, 'job')}, ${running.toLocaleString()} running · asked ${age}`}
        </p>
        <Button
          size="xs"
          variant="default"
          leftSection={<RefreshCw size={13} aria-hidden />}
          data-disabled={isTooSoon || undefined}
          aria-disabled={isTooSoon}
          onClick={() => !isTooSoon && setAskedAt(Date.now())}
        >
          Ask again
        </Button>
      </Group>
      {failure ? (
        <FailureNotice failure={failure} />
      ) : (
        <div className="card other-jobs">
          {jobs.length > 0 ? (
            <VirtualTable
              label="Other users’ jobs"
              className="read-only"
              header={HEADER}
              rows={jobs}
              renderRow={otherRow}
              isFocusable
            />
          ) : value ? (
            <Placeholder
              Icon={Users}
              title="No jobs of other users"
              text={value.jobs.length > 0 ? 'None matches.' : 'Some sites show each user only their own.'}
            />
          ) : (
            <Placeholder text="Asking the scheduler…" />
          )}
        </div>
      )}
    </Modal>
  );
}
