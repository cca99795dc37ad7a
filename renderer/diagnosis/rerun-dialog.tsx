import { Button, Checkbox, Group, Modal, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import type { Api } from '../../shared/api/contract.ts';
import { type Failure, JobdeckError, toFailure } from '../../shared/model/failure.ts';
import { isFailure, type Job, JOB_STATES } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { fieldBinder } from '../ui/form-fields.tsx';
import { FailureNotice } from '../ui/notice.tsx';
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

export async function rerun(input: Parameters<Api['rerun']>[0]): Promise<void> {
  const { refusal } = await api.rerun(input);
  if (refusal) throw new JobdeckError(refusal);
}

const AS_BEFORE = { walltimeSeconds: '', memoryMb: '', cpus: '', queue: '' };

function countUnsuccessful({ taskCounts }: Job): number {
  return JOB_STATES.filter(
    (state) => isFailure(state) || state === 'cancelled' || state === 'skipped',
  ).reduce((sum, state) => sum + (taskCounts?.[state] ?? 0), 0);
}

export function RerunDialog({ job, close }: { job: Job; close: () => void }): ReactElement {
  const unsuccessful = countUnsuccessful(job);
  const [failedOnly, setFailedOnly] = useState(unsuccessful > 0);
  const [form, setForm] = useState(AS_BEFORE);
  const [failure, setFailure] = useState<Failure | null>(null);
  const [isSending, setSending] = useState(false);
  const fields = useCluster(job.cluster)?.scheduler.fields ?? {};
  const bind = fieldBinder(form, (change) => setForm({ ...form, ...change }), failure);
  const send = async (): Promise<void> => {
    setSending(true);
    const resources = {
      walltimeSeconds: optionalValue(DURATION, form.walltimeSeconds, 'walltimeSeconds'),
      memoryMb: optionalValue(SIZE, form.memoryMb, 'memoryMb'),
      cpus: optionalValue(COUNT, form.cpus, 'cpus'),
      queue: optionalText(form.queue),
    };
    await rerun({ id: job.id, failedOnly, resources });
    close();
  };
  return (
    <Modal opened onClose={close} title={`Rerun ${job.name}`}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send()
            .catch((error: unknown) => setFailure(toFailure(error)))
            .finally(() => setSending(false));
        }}
      >
        <Stack gap="sm">
          <p className="muted">
            The same script runs again as a new attempt. What you leave empty stays as it was.
          </p>
          {unsuccessful > 0 && (
            <Checkbox
              label={`Only the ${plural(unsuccessful, 'task')} that did not succeed`}
              checked={failedOnly}
              onChange={({ currentTarget }) => setFailedOnly(currentTarget.checked)}
            />
          )}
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
              <TextInput label={fields.cpus} placeholder={numberText(job.cpus)} {...bind('cpus', COUNT)} />
            )}
            {fields.queue && (
              <TextInput label={fields.queue} placeholder={job.queue ?? ''} {...bind('queue')} />
            )}
          </SimpleGrid>
          {failure && <FailureNotice failure={failure} />}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={close}>
              Go back
            </Button>
            <Button type="submit" loading={isSending}>
              Rerun
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
