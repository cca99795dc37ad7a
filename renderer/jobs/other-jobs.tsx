import { Button, Group, Modal, NativeSelect, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { RefreshCw, Users } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { OtherJob } from '../../shared/model/capacity.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { searchWords } from '../../shared/model/job-search.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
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

/** Asks the scheduler once on opening, and again only when told to. Choosing a queue filters the same list. */
export function OtherJobsDialog({ cluster, queue }: { cluster: string; queue: string | null }): ReactElement {
  const [askedAt, setAskedAt] = useState(Date.now);
  const [chosenQueue, setChosenQueue] = useState('');
  const [search, setSearch] = useState('');
  const query = useQuery(engineQuery('listOtherJobs', { cluster, queue }));
  const failure = failureOf(query);
  const listed = failure ? undefined : query.data;
  const age = useAge(listed ? new Date(query.dataUpdatedAt).toISOString() : null);
  const isTooSoon = useClock(({ now }) => now - askedAt < ASK_AGAIN_AFTER_MS);
  const askAgain = (): void => {
    setAskedAt(Date.now());
    void query.refetch();
  };
  const queuesOf = (job: OtherJob): string[] => job.queue?.split(',') ?? [];
  const words = searchWords(search);
  const jobs = (listed ?? []).filter(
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
            data={[{ value: '', label: 'All queues' }, ...[...new Set(listed?.flatMap(queuesOf))].toSorted()]}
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
          {listed && `${plural(jobs.length, 'job')}, ${running.toLocaleString()} running · asked ${age}`}
        </p>
        <Button
          size="xs"
          variant="default"
          leftSection={<RefreshCw size={13} aria-hidden />}
          data-disabled={isTooSoon || undefined}
          aria-disabled={isTooSoon}
          onClick={() => !isTooSoon && askAgain()}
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
          ) : listed ? (
            <Placeholder
              Icon={Users}
              title="No jobs of other users"
              text={listed.length > 0 ? 'None matches.' : 'Some sites show each user only their own.'}
            />
          ) : (
            <Placeholder text="Asking the scheduler…" />
          )}
        </div>
      )}
    </Modal>
  );
}
