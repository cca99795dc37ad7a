import './pipelines.css';
import { Group } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Ban, ScrollText, Ungroup, Workflow, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { plural } from '../../shared/format/words.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { isFinal } from '../../shared/model/job.ts';
import {
  adviceAfterCancel,
  countIn,
  describeProgress,
  type Pipeline,
  titleOf,
} from '../../shared/model/pipeline.ts';
import { engineQuery, failureOf, useRefetchOnChange } from '../engine/queries.ts';
import { showFiles } from '../files/files-store.ts';
import { ActionButton } from '../jobs/job-actions.tsx';
import { openJob } from '../navigation/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt, FailureNotice, Notice } from '../ui/notice.tsx';
import { FileDialog } from '../viewer/file-dialog.tsx';
import { FailedSamples } from './failed-samples.tsx';
import { askToCancel, setGrouped } from './pipeline-actions.ts';
import { PipelineBadge, ProgressBar } from './pipeline-parts.tsx';
import { closePipeline } from './pipelines-store.ts';
import { StepTable } from './step-table.tsx';

function Actions({ pipeline }: { pipeline: Pipeline }): ReactElement {
  const { id, cluster, head, log, state } = pipeline;
  const [showsLog, setShowsLog] = useState(false);
  return (
    <Group gap={6} mt={2}>
      {head && (
        <ActionButton Icon={Workflow} onClick={() => openJob(head.id)}>
          {head.isGuess ? 'Head job (a guess)' : 'Head job'}
        </ActionButton>
      )}
      {log && (
        <ActionButton Icon={ScrollText} onClick={() => setShowsLog(true)}>
          The run’s log
        </ActionButton>
      )}
      <ActionButton Icon={Ungroup} onClick={() => attempt(setGrouped(pipeline, false))}>
        Ungroup
      </ActionButton>
      {!isFinal(state) && (
        <ActionButton Icon={Ban} onClick={() => attempt(askToCancel([id]))}>
          Cancel
        </ActionButton>
      )}
      {showsLog && log && (
        <FileDialog
          cluster={cluster}
          path={log}
          onClose={() => setShowsLog(false)}
          exit={['Show in Files', () => showFiles(cluster, log)]}
        />
      )}
    </Group>
  );
}

export function PipelinePanel({ pipeline }: { pipeline: Pipeline }): ReactElement {
  const { id, cluster, folder, reason, counts, cpuHours, unseenJobs, isGuess, cancelRequested } = pipeline;
  const query = useQuery(engineQuery('showPipeline', { id }));
  useRefetchOnChange(query, pipeline);
  useHotkeys([
    ['Escape', ({ target }) => (target as Element).closest('[role=dialog], [role=menu]') ?? closePipeline()],
  ]);
  const { failures = [], advice = [] } = query.data ?? {};
  const failure = failureOf(query);
  const cancelAdvice = cancelRequested && adviceAfterCancel(pipeline);
  const totals = [
    counts.running && `${counts.running.toLocaleString()} running`,
    counts.queued && `${counts.queued.toLocaleString()} queued`,
    plural(countIn(counts), 'job'),
    cpuHours !== null &&
      cpuHours >= 0.1 &&
      `${cpuHours.toLocaleString(undefined, { maximumFractionDigits: 1 })} CPU hours`,
  ];
  return (
    <section className="card details pipeline-panel" aria-label="Pipeline">
      <header>
        <div className="details-title">
          <h2 className="clipped" title={titleOf(pipeline)}>
            {titleOf(pipeline)}
          </h2>
          <PipelineBadge pipeline={pipeline} />
          <IconButton Icon={X} label="Close details" onClick={closePipeline} />
        </div>
        <p className="muted numeric">{[id, clusterLabel(cluster), folder].filter(Boolean).join(' · ')}</p>
        {(cancelRequested || reason) && <p>{cancelRequested ? 'Cancelling…' : reason}</p>}
        {cancelAdvice && <Notice tone="warn">{cancelAdvice}</Notice>}
        {isGuess && (
          <Notice tone="active" title="This grouping is a guess">
            These jobs have like names, and ran from one folder at about the same time. Nothing proves that
            they are one run.
          </Notice>
        )}
        <Actions pipeline={pipeline} />
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a scrolling region */}
      <div className="scrolls details-page" tabIndex={0}>
        <div className="summary-progress numeric">
          <p>
            <b>{describeProgress(pipeline)}</b>
            <span className="muted">{totals.filter(Boolean).join(' · ')}</span>
          </p>
          <ProgressBar {...pipeline} />
        </div>
        {unseenJobs > 0 && (
          <p className="muted">
            Its log names {plural(unseenJobs, 'more job')}, of which Jobdeck has no record.
          </p>
        )}
        {failure && <FailureNotice failure={failure} />}
        <StepTable steps={pipeline.steps} advice={advice} />
        {failures.length > 0 && <FailedSamples pipelineId={id} failures={failures} />}
      </div>
    </section>
  );
}
