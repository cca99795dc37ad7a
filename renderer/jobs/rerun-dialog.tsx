import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { isFailure, isFinal, type Job, JOB_STATES } from '../../shared/model/job.ts';
import type { Resources } from '../../shared/model/request.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { type CodeChoice, CodeChooser } from '../code/code-chooser.tsx';
import { queryClient } from '../engine/queries.ts';
import { fieldBinder } from '../ui/form-fields.tsx';
import {
  COUNT,
  DURATION,
  durationText,
  numberText,
  optionalText,
  optionalValue,
  SIZE,
  sizeText,
} from '../ui/typed-values.ts';
import { FormDialog } from './form-dialog.tsx';
import { planReruns, rerunAll } from './rerunning.ts';

function countUnsuccessful({ taskCounts }: Job): number {
  return JOB_STATES.filter(
    (state) => isFailure(state) || state === 'cancelled' || state === 'skipped',
  ).reduce((sum, state) => sum + (taskCounts?.[state] ?? 0), 0);
}

interface RerunDialogProps {
  jobs: Job[];
  /** For one job: only these tasks, and what to ask for this time. */
  tasks?: string;
  resources?: Resources;
}

export function RerunDialog({ jobs: all, tasks, resources = {} }: RerunDialogProps): ReactElement {
  const job = all.length === 1 ? all[0]! : null;
  // After a refusal of some, another try is for those alone.
  const [jobs, setJobs] = useState(all);
  const [failedOnly, setFailedOnly] = useState(true);
  const [choice, setChoice] = useState<CodeChoice | null>(null);
  const [form, setForm] = useState({
    walltimeSeconds: durationText(resources.walltimeSeconds),
    memoryMb: sizeText(resources.memoryMb),
    cpus: '',
    queue: '',
  });
  const fields = useCluster(jobs[0]!.cluster)?.scheduler.fields ?? {};
  const targets = jobs.map((one) => ({
    id: one.id,
    tasks,
    failedOnly: failedOnly && countUnsuccessful(one) > 0,
  }));
  const planning = { queryKey: ['planJobRerun', targets], queryFn: () => planReruns(targets) };
  const query = useQuery(planning);

  async function send(): Promise<void> {
    const changed = {
      ...resources,
      walltimeSeconds: optionalValue(DURATION, form.walltimeSeconds, 'walltimeSeconds'),
      memoryMb: optionalValue(SIZE, form.memoryMb, 'memoryMb'),
      cpus: optionalValue(COUNT, form.cpus, 'cpus'),
      queue: optionalText(form.queue),
    };
    // The files may have been edited while the dialog was open.
    if (choice === null && (await queryClient.fetchQuery(planning)).differences.length > 0)
      throw problem('invalid', 'The same code, or the current?', 'Choose one above.');
    await rerunAll(targets, changed, choice === 'current', (sent) => {
      if (sent.length < jobs.length) setJobs(jobs.filter(({ id }) => !sent.includes(id)));
    });
  }

  const count = plural(jobs.length, 'job');
  const unsuccessful = job && !tasks ? countUnsuccessful(job) : 0;
  return (
    <FormDialog
      title={job ? `Rerun ${job.name}` : `Rerun ${count}?`}
      submitLabel={job ? 'Rerun' : `Rerun ${count}`}
      action={send}
    >
      {(failure) => {
        const bind = fieldBinder(form, (change) => setForm({ ...form, ...change }), failure);
        return (
          <>
            <p className="muted">
              {job
                ? `${tasks ? `The tasks ${tasks} run` : 'It runs'} again as a new attempt. What you leave empty stays as it was.`
                : 'Each runs again as a new attempt, and may overwrite its earlier output. Of an array, only the tasks that did not succeed run again, unless all did.'}
            </p>
            {unsuccessful > 0 && (
              <Checkbox
                label={`Only the ${plural(unsuccessful, 'task')} that did not succeed`}
                checked={failedOnly}
                disabled={!isFinal(job!.state)}
                onChange={({ currentTarget }) => setFailedOnly(currentTarget.checked)}
              />
            )}
            {job && (
              <SimpleGrid cols={2} spacing="sm">
                <TextInput
                  data-autofocus
                  label={fields.walltimeSeconds}
                  placeholder={durationText(job.limitSeconds ?? undefined)}
                  {...bind('walltimeSeconds', DURATION)}
                />
                {fields.memoryMb && (
                  <TextInput
                    label={fields.memoryMb}
                    placeholder={sizeText(job.memoryMb ?? undefined)}
                    {...bind('memoryMb', SIZE)}
                  />
                )}
                {fields.cpus && (
                  <TextInput
                    label={fields.cpus}
                    placeholder={numberText(job.cpus)}
                    {...bind('cpus', COUNT)}
                  />
                )}
                {fields.queue && (
                  <TextInput label={fields.queue} placeholder={job.queue ?? ''} {...bind('queue')} />
                )}
              </SimpleGrid>
            )}
            <CodeChooser query={query} id={job?.id} choice={choice} setChoice={setChoice} />
          </>
        );
      }}
    </FormDialog>
  );
}
