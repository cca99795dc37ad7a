import { Button, Tabs } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Ban, type LucideIcon, Pause, Pencil, Play, RotateCw, Trash2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { hasRunEnded, isWithScheduler, type Run } from '../../shared/model/workflow.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { WithDetails } from '../job-details/with-details.tsx';
import { showWorkflowPage, openJob } from '../navigation/navigation-store.ts';
import { shortTime, useAge, useClock } from '../ui/clock.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt, FailureNotice, Notice, showFailure } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { editWorkflow } from './editor-store.ts';
import { OtherChangesNotice } from './other-changes.tsx';
import { PageHeader } from './page-header.tsx';
import { RerunDialog } from './run-dialog.tsx';
import { StepPanel, SummaryPanel } from './run-panels.tsx';
import { StepGraph } from './step-graph.tsx';
import { Badge, StepBar, LOOKS } from './task-looks.tsx';
import { Timeline } from './timeline.tsx';
import { runQuery } from './run-query.ts';

function Action({
  Icon,
  label,
  work,
  isMain = false,
}: {
  Icon: LucideIcon;
  label: string;
  work: () => Promise<unknown> | void;
  isMain?: boolean;
}): ReactElement {
  const { mutate, isPending } = useMutation({ mutationFn: async () => work(), onError: showFailure });
  return (
    <Button
      size="xs"
      variant={isMain ? 'filled' : 'default'}
      leftSection={<Icon size={14} aria-hidden />}
      loading={isPending}
      onClick={() => mutate()}
    >
      {label}
    </Button>
  );
}

function Actions({ run }: { run: Run }): ReactElement {
  const { id, name, state, path, counts } = run;
  const [isRerunOpen, setRerunOpen] = useState(false);
  const cancel = (): void =>
    confirmFirst({
      title: `Cancel ${name}?`,
      text: 'Its queued and running jobs are cancelled. What has succeeded is reused when you run it again.',
      confirmLabel: 'Cancel the run',
      action: () => api.controlRun({ id, action: 'cancel' }),
    });
  const forget = (): void =>
    confirmFirst({
      title: `Delete run ${id}?`,
      text: 'Its summary and failure reports are lost. Its jobs, logs and outputs stay.',
      confirmLabel: 'Delete run',
      action: () => api.deleteRun({ id }).then(() => showWorkflowPage({ kind: 'list' })),
    });
  return (
    <>
      <Action Icon={Pencil} label="Edit" work={() => editWorkflow(path)} />
      {state === 'running' && (
        <Action Icon={Pause} label="Pause" work={() => api.controlRun({ id, action: 'pause' })} />
      )}
      {state === 'paused' && (
        <Action Icon={Play} label="Resume" isMain work={() => api.controlRun({ id, action: 'resume' })} />
      )}
      {hasRunEnded(run) ? (
        <IconButton Icon={Trash2} label="Delete run" framed onClick={forget} />
      ) : (
        <Action Icon={Ban} label="Cancel" work={cancel} />
      )}
      {hasRunEnded(run) && state !== 'succeeded' && (
        <Action
          Icon={RotateCw}
          label={counts.failed > 0 ? 'Rerun failed…' : 'Run the rest…'}
          isMain
          work={() => setRerunOpen(true)}
        />
      )}
      {isRerunOpen && <RerunDialog run={run} onClose={() => setRerunOpen(false)} />}
    </>
  );
}

function Totals({ run: { counts, reused } }: { run: Run }): ReactElement {
  const rare = (['failed', 'skipped', 'cancelled'] as const).filter((state) => counts[state] > 0);
  return (
    <section className="card run-totals" aria-label="Totals">
      <ul>
        {(['succeeded', 'running', 'queued', 'ready', 'waiting', ...rare] as const).map((state) => {
          const { Icon, tone, label } = LOOKS[state];
          return (
            <li key={state} data-tone={counts[state] > 0 ? tone : 'neutral'}>
              <Icon size={14} strokeWidth={2.4} aria-hidden />
              <b className="numeric">{counts[state].toLocaleString()}</b>{' '}
              <span className="muted">
                {state === 'succeeded'
                  ? `done${reused > 0 ? ` (${reused.toLocaleString()} reused)` : ''}`
                  : label.toLowerCase()}
              </span>
            </li>
          );
        })}
      </ul>
      <StepBar counts={counts} />
    </section>
  );
}

function RunNotice({ run }: { run: Run }): ReactElement | null {
  const cluster = useCluster(run.cluster);
  const age = useAge(cluster?.checkedAt ?? null);
  if (hasRunEnded(run) || !cluster?.error)
    return run.reason && run.state !== 'cancelled' ? (
      <Notice tone={run.state === 'failed' ? 'bad' : 'active'}>{run.reason}</Notice>
    ) : null;
  const signIn = (
    <Button size="xs" variant="default" onClick={() => attempt(api.refresh({ cluster: run.cluster }))}>
      Try now
    </Button>
  );
  return (
    <Notice
      tone="warn"
      title={`These are the last known states${age ? `, from ${age}` : ''}.`}
      action={signIn}
    >
      {cluster.error.message}
    </Notice>
  );
}

function PassedOver({ run }: { run: Run }): ReactElement | null {
  const [forced, setForced] = useState<string[] | null>(null);
  if (!run.otherChanges) return null;
  return (
    <>
      <OtherChangesNotice
        changes={run.otherChanges}
        label="Run those steps again…"
        onRerun={hasRunEnded(run) ? setForced : undefined}
      />
      {forced && <RerunDialog run={run} forced={forced} onClose={() => setForced(null)} />}
    </>
  );
}

function Header({ run }: { run: Run }): ReactElement {
  const { id, name, state, cluster, startedAt, endedAt } = run;
  const elapsed = useClock(({ now }) =>
    formatDuration(((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt)) / 1000),
  );
  const reliance = isWithScheduler(run) ? 'goes on with Jobdeck closed' : 'moves on only while Jobdeck runs';
  return (
    <PageHeader
      title={name}
      badge={<Badge state={state} />}
      detail={[
        id,
        clusterLabel(cluster),
        `started ${shortTime(startedAt)}`,
        elapsed,
        state === 'running' && reliance,
      ]
        .filter(Boolean)
        .join(' · ')}
    >
      <Actions run={run} />
    </PageHeader>
  );
}

export function RunPage({ id }: { id: string }): ReactElement {
  const query = useQuery(runQuery(['showRun', id], (revision) => api.showRun({ id, revision })));
  const run = query.data;
  const failure = failureOf(query);
  const [chosen, setChosen] = useState<string | null>(null);
  if (!run || failure)
    return (
      <div className="view">
        <PageHeader title={`Run ${id}`} detail="" />
        {failure ? <FailureNotice failure={failure} /> : <Placeholder />}
      </div>
    );
  const step = run.steps.find(({ name }) => name === chosen);
  const choose = (name: string): void => {
    openJob(null);
    setChosen(name);
  };
  return (
    <div className="view run-view">
      <Header run={run} />
      <RunNotice run={run} />
      <PassedOver key={id} run={run} />
      <Totals run={run} />
      <WithDetails
        aside={
          step ? (
            <StepPanel key={step.name} run={run} step={step} onClose={() => setChosen(null)} />
          ) : (
            <SummaryPanel run={run} />
          )
        }
      >
        <section className="card" aria-label="Progress">
          <Tabs defaultValue="graph" keepMounted={false}>
            <Tabs.List>
              <Tabs.Tab value="graph">Graph</Tabs.Tab>
              <Tabs.Tab value="timeline">Timeline</Tabs.Tab>
            </Tabs.List>
            <Tabs.Panel value="graph">
              <StepGraph steps={run.steps} chosen={chosen} onChoose={({ name }) => choose(name)} />
            </Tabs.Panel>
            <Tabs.Panel value="timeline">
              <Timeline run={run} onChoose={choose} />
            </Tabs.Panel>
          </Tabs>
        </section>
      </WithDetails>
    </div>
  );
}
