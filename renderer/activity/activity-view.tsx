import './activity.css';
import { Modal, NativeSelect, Stack, Switch } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Check, Terminal, X } from 'lucide-react';
import { type ReactElement } from 'react';
import type { ActivityEntry } from '../../shared/api/activity.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { useCluster, useClusters } from '../clusters/clusters-store.ts';
import { engineQuery, failureOf, keepPreviousOf } from '../engine/queries.ts';
import { exactTime } from '../ui/clock.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { useActivity } from './activity-store.ts';
import { CallsChart } from './calls-chart.tsx';

const REFRESH_MS = 2000;

const HEADER = (
  <>
    <th style={{ width: 84 }}>Time</th>
    <th style={{ width: 116 }}>Cluster</th>
    <th>Command</th>
    <th style={{ width: 120 }} className="right">
      Scheduler calls
    </th>
    <th style={{ width: 96 }} className="right">
      Duration
    </th>
    <th style={{ width: '18%' }}>Result</th>
  </>
);

function renderEntry(entry: ActivityEntry): ReactElement {
  const { id, startedAt, cluster, purpose, schedulerCalls, milliseconds, ok, result } = entry;
  const Icon = ok ? Check : X;
  return (
    <tr key={id} onClick={() => useActivity.setState({ openEntry: entry })}>
      <td className="muted numeric">{exactTime(startedAt)}</td>
      <td>{clusterLabel(cluster)}</td>
      <td>
        <button type="button" className="plain-button activity-command" title={purpose}>
          {purpose}
        </button>
      </td>
      <td className="right numeric">{schedulerCalls || <span className="muted">–</span>}</td>
      <td className="right numeric">{milliseconds.toLocaleString()} ms</td>
      <td className="activity-result" data-tone={ok ? 'good' : 'bad'} title={result}>
        <Icon size={13} aria-hidden /> {result}
      </td>
    </tr>
  );
}

function CommandDialog({ entry }: { entry: ActivityEntry }): ReactElement {
  const { id, purpose, cluster, startedAt, milliseconds, ok, result } = entry;
  const command = useQuery(engineQuery('activityCommand', { entry: id }));
  const failure = failureOf(command);
  return (
    <Modal
      opened
      size={820}
      title="Exactly what ran"
      onClose={() => useActivity.setState({ openEntry: null })}
    >
      <Stack gap="sm">
        <p>
          <b>{purpose}</b>{' '}
          <span className="muted numeric">
            · {clusterLabel(cluster)} · {exactTime(startedAt)} · {milliseconds.toLocaleString()} ms
          </span>
        </p>
        {!ok && <Notice tone="warn">{result}</Notice>}
        {failure && <FailureNotice failure={failure} />}
        {typeof command.data === 'string' && <CodeBlock title="Command" text={command.data} />}
      </Stack>
    </Modal>
  );
}

export function ActivityView(): ReactElement {
  const { cluster: chosen, schedulerOnly, openEntry } = useActivity();
  const cluster = useCluster(chosen)?.name;
  const clusters = useClusters((state) => state.clusters).map(({ name }) => ({
    value: name,
    label: clusterLabel(name),
  }));
  const query = useQuery({
    ...engineQuery('activity', { cluster, schedulerOnly }),
    ...keepPreviousOf(cluster),
    refetchInterval: REFRESH_MS,
  });
  const activity = query.data;
  const failure = failureOf(query);
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Activity</h1>
          <p className="muted clipped">The latest commands that Jobdeck has run. Choose one to read it.</p>
        </div>
        <Switch
          label="Scheduler calls only"
          mr="sm"
          checked={schedulerOnly}
          onChange={(event) => useActivity.setState({ schedulerOnly: event.currentTarget.checked })}
        />
        <NativeSelect
          size="xs"
          aria-label="Cluster"
          data={[{ value: '', label: 'All clusters' }, ...clusters]}
          value={cluster ?? ''}
          onChange={(event) => useActivity.setState({ cluster: event.currentTarget.value })}
        />
      </header>
      {failure && <FailureNotice failure={failure} />}
      {activity && <CallsChart minutes={activity.minutes} logins={activity.logins} />}
      <div className="card view">
        {activity?.entries.length ? (
          <VirtualTable label="Commands" header={HEADER} rows={activity.entries} renderRow={renderEntry} />
        ) : (
          <Placeholder
            Icon={activity || failure ? Terminal : undefined}
            text={activity ? 'No such command has run yet.' : undefined}
          />
        )}
      </div>
      {openEntry && <CommandDialog entry={openEntry} />}
    </div>
  );
}
