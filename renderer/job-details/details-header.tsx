import { Group } from '@mantine/core';
import { Maximize2, Minimize2, Pencil, RotateCw, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { Failure } from '../../shared/model/failure.ts';
import { describeAttempt, hasFailures, isFinal, type Job } from '../../shared/model/job.ts';
import { openDialog } from '../jobs/dialog-store.ts';
import { ActionButton, JobActions } from '../jobs/job-actions.tsx';
import { JobStateBadge } from '../jobs/job-status.tsx';
import { TimeUsed } from '../jobs/walltime.tsx';
import { openJob, useNavigation } from '../navigation/navigation-store.ts';
import { openAsDraft } from '../submit/opening.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt } from '../ui/notice.tsx';
import { JobNotices } from './job-notices.tsx';
import { TerminalMenu } from './terminal-menu.tsx';

interface DetailsHeaderProps {
  job: Job;
  refusal: Failure | null;
  repeatsReason: boolean;
}

export function DetailsHeader({ job, refusal, repeatsReason }: DetailsHeaderProps): ReactElement {
  const isJobPage = useNavigation((state) => state.isJobPage);
  const names = [
    job.id,
    clusterLabel(job.cluster),
    job.schedulerId && `job id ${job.schedulerIds.join(', ')}`,
    job.continuation && describeAttempt(job)?.toLowerCase(),
  ];
  return (
    <header>
      <div className="details-title">
        <h2 className="clipped" title={job.name}>
          {job.name}
        </h2>
        <JobStateBadge job={job} />
        {(job.startedAt || job.totalSeconds !== null) && <TimeUsed job={job} />}
        <IconButton
          Icon={isJobPage ? Minimize2 : Maximize2}
          label={isJobPage ? 'Show the table too' : 'Open as a page'}
          onClick={() => useNavigation.setState({ isJobPage: !isJobPage })}
        />
        <IconButton Icon={X} label="Close details" onClick={() => openJob(null)} />
      </div>
      <p className="muted numeric">{names.filter(Boolean).join(' · ')}</p>
      <JobNotices job={job} refusal={refusal} repeatsReason={repeatsReason} />
      <Group gap={6} mt={2}>
        {job.origin === 'jobdeck' && (isFinal(job.state) || hasFailures(job)) && (
          <ActionButton Icon={RotateCw} onClick={() => openDialog({ kind: 'rerun', jobs: [job] })}>
            Rerun…
          </ActionButton>
        )}
        <ActionButton Icon={Pencil} onClick={() => attempt(openAsDraft(job))}>
          Edit a copy
        </ActionButton>
        <TerminalMenu job={job} />
        <JobActions jobs={[job]} />
      </Group>
    </header>
  );
}
