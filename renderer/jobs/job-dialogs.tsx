import { NativeSelect, TextInput } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import type { Job, JobChange } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { fieldBinder } from '../ui/form-fields.tsx';
import {
  COUNT,
  DURATION,
  durationText,
  numberText,
  optionalValue,
  SIZE,
  sizeText,
} from '../ui/typed-values.ts';
import { useJobsDialog } from './dialog-store.ts';
import { FormDialog } from './form-dialog.tsx';
import { changesOf } from './job-changes.ts';
import { TagsField } from './job-notes.tsx';
import { applyJobChanges, revealJob } from './jobs-store.ts';
import { OtherJobsDialog } from './other-jobs.tsx';
import { RerunDialog } from './rerun-dialog.tsx';

const nameOf = (jobs: Job[]): string => (jobs.length === 1 ? jobs[0]!.name : plural(jobs.length, 'job'));

function ChangeDialog({ jobs }: { jobs: Job[] }): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const allows = (job: Job, change: keyof JobChange): boolean =>
    changesOf(job, clusters.find(({ name }) => name === job.cluster)?.scheduler).includes(change);
  const only = jobs.length === 1 ? jobs[0] : undefined;
  const before = {
    walltimeSeconds: durationText(only?.limitSeconds ?? undefined),
    memoryMb: sizeText(only?.memoryMb ?? undefined),
    throttle: numberText(only?.throttle),
  };
  const [form, setForm] = useState(before);
  const change = async (): Promise<void> => {
    const walltime = optionalValue(DURATION, form.walltimeSeconds, 'walltimeSeconds');
    // The text is rounded, so only what was typed counts as a change.
    const memory =
      form.memoryMb === before.memoryMb ? undefined : optionalValue(SIZE, form.memoryMb, 'memoryMb');
    const most = optionalValue(COUNT, form.throttle, 'throttle');
    for (const [done, job] of jobs.entries()) {
      const walltimeSeconds =
        allows(job, 'walltimeSeconds') && walltime !== job.limitSeconds ? walltime : undefined;
      const throttle = allows(job, 'throttle') && most !== job.throttle ? most : undefined;
      const memoryMb = allows(job, 'memoryMb') ? memory : undefined;
      if ((walltimeSeconds ?? memoryMb ?? throttle) === undefined) continue;
      await api.changeJob({ id: job.id, walltimeSeconds, memoryMb, throttle }).catch((error: unknown) => {
        const failure = toFailure(error);
        const progress = only ? '' : `Stopped at ${job.name}, after ${done} of ${jobs.length}. `;
        throw new JobdeckError({ ...failure, message: progress + failure.message });
      });
    }
  };
  return (
    <FormDialog title={`Change ${nameOf(jobs)}`} submitLabel="Change" action={change}>
      {(failure) => {
        const field = fieldBinder(form, (typed) => setForm({ ...form, ...typed }), failure);
        return (
          <>
            {jobs.some((job) => allows(job, 'walltimeSeconds')) && (
              <>
                <p className="muted">
                  A shorter limit often starts sooner. Many sites let only an administrator raise one.
                </p>
                <TextInput
                  label="Time limit"
                  placeholder="As it is"
                  data-autofocus
                  {...field('walltimeSeconds', DURATION, 'Such as 90m or 2h30')}
                />
              </>
            )}
            {jobs.some((job) => allows(job, 'memoryMb')) && (
              <TextInput
                label="Memory"
                placeholder="As it is"
                {...field('memoryMb', SIZE, 'Such as 4G or 4000 MB')}
              />
            )}
            {jobs.some((job) => allows(job, 'throttle')) && (
              <TextInput
                label="Tasks at once"
                placeholder="As it is"
                data-autofocus
                {...field('throttle', COUNT, 'Tasks that are running go on')}
              />
            )}
          </>
        );
      }}
    </FormDialog>
  );
}

function TagsDialog({ jobs }: { jobs: Job[] }): ReactElement {
  const shared = jobs[0]!.tags.filter((tag) => jobs.every(({ tags }) => tags.includes(tag)));
  const [tags, setTags] = useState(shared);
  const save = async (): Promise<void> => {
    await api.annotateJobs({
      ids: jobs.map(({ id }) => id),
      tags,
      removedTags: shared.filter((tag) => !tags.includes(tag)),
    });
  };
  return (
    <FormDialog title={`Tag ${nameOf(jobs)}`} submitLabel="Save tags" action={save}>
      {() => (
        <TagsField
          value={tags}
          onChange={setTags}
          hint={jobs.length > 1 ? 'Tags that only some of them have stay as they are.' : undefined}
        />
      )}
    </FormDialog>
  );
}

function FollowDialog({ cluster }: { cluster: string }): ReactElement {
  const clusters = useClusters((state) => state.clusters).filter(({ scheduler }) => scheduler.hasQueue);
  const [form, setForm] = useState({ cluster, schedulerIds: '' });
  const follow = async (): Promise<void> => {
    const schedulerIds = form.schedulerIds.split(/[\s,;]+/).filter(Boolean);
    if (schedulerIds.length === 0)
      throw problem('invalid', 'No job ids were given.', 'Write them like 101,102,103.', 'schedulerIds');
    const job = await api.followJobs({ cluster: form.cluster, schedulerIds });
    applyJobChanges([job], []);
    revealJob(job);
  };
  return (
    <FormDialog title="Follow jobs as one" submitLabel="Follow" action={follow}>
      {(failure) => {
        const field = fieldBinder(form, (typed) => setForm({ ...form, ...typed }), failure);
        return (
          <>
            <p className="muted">
              Jobs that you submitted from a terminal become the tasks of one job, with one state and one
              Cancel.
            </p>
            {clusters.length > 1 && (
              <NativeSelect
                label="Cluster"
                data={clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) }))}
                {...field('cluster')}
              />
            )}
            <TextInput label="Job ids" placeholder="101,102,103" data-autofocus {...field('schedulerIds')} />
          </>
        );
      }}
    </FormDialog>
  );
}

export function JobDialogs(): ReactElement | null {
  const { dialog } = useJobsDialog();
  switch (dialog?.kind) {
    case 'change':
      return <ChangeDialog jobs={dialog.jobs} />;
    case 'tags':
      return <TagsDialog jobs={dialog.jobs} />;
    case 'rerun':
      return <RerunDialog {...dialog} />;
    case 'follow':
      return <FollowDialog cluster={dialog.cluster} />;
    case 'others':
      return <OtherJobsDialog cluster={dialog.cluster} queue={dialog.queue} />;
    default:
      return null;
  }
}
