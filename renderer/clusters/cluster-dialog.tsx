import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from '../../shared/cluster.ts';
import { type Failure, toFailure } from '../../shared/failure.ts';
import { api } from '../engine/engine-store.ts';
import { showJobs } from '../shell/navigation-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { optionalText } from '../ui/typed-values.ts';
import { ClusterFields } from './cluster-fields.tsx';
import { type ClusterForm, formOf, settingsOf, suggestedName } from './cluster-form.ts';
import { closeClusterDialog, useClusters } from './clusters-store.ts';

async function save(form: ClusterForm, editing: Cluster | null): Promise<void> {
  const settings = settingsOf(form);
  if (editing) await api.updateCluster({ cluster: editing.name, settings });
  else
    showJobs(
      (
        await api.addCluster({
          name: optionalText(form.name) ?? suggestedName(form),
          settings,
          scheduler: optionalText(form.scheduler),
        })
      ).name,
    );
  closeClusterDialog();
}

function remove({ name }: Cluster): void {
  closeClusterDialog();
  confirmFirst({
    title: `Remove ${name}?`,
    text: 'Jobdeck forgets this cluster and its job history, including jobs that are still waiting to be submitted. Jobs and files on the cluster are not touched.',
    confirmLabel: 'Remove cluster',
    action: () => api.removeCluster({ cluster: name }).then(() => showJobs(null)),
  });
}

function Dialog({ editing }: { editing: Cluster | null }): ReactElement {
  const [form, setForm] = useState(() => formOf(editing));
  const [failure, setFailure] = useState<Failure | null>(null);
  const [isSaving, setSaving] = useState(false);
  const submit = (): void => {
    setSaving(true);
    setFailure(null);
    void save(form, editing)
      .catch((error: unknown) => setFailure(toFailure(error)))
      .finally(() => setSaving(false));
  };
  return (
    <Modal
      opened
      size={560}
      onClose={closeClusterDialog}
      closeOnClickOutside={false}
      closeOnEscape={!isSaving}
      title={editing ? `Settings of ${clusterLabel(editing.name)}` : 'Add a cluster'}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <Stack gap="sm">
          {!editing && (
            <p className="muted">
              Jobdeck signs in over SSH, once, and finds the scheduler. Nothing is installed on the cluster.
            </p>
          )}
          <ClusterFields
            form={form}
            change={(change) => setForm({ ...form, ...change })}
            failure={failure}
            editing={editing}
          />
          {failure && <FailureNotice failure={failure} />}
          <Group justify="flex-end" gap="xs" mt="xs">
            {editing && editing.name !== LOCAL_CLUSTER && (
              <Button
                variant="subtle"
                color="red"
                c="var(--tone-bad)"
                mr="auto"
                onClick={() => remove(editing)}
              >
                Remove…
              </Button>
            )}
            <Button variant="default" onClick={closeClusterDialog}>
              Cancel
            </Button>
            <Button type="submit" loading={isSaving}>
              {editing ? 'Save' : 'Connect'}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

export function ClusterDialog(): ReactElement | null {
  const dialog = useClusters((state) => state.dialog);
  return dialog && <Dialog editing={dialog.editing} />;
}
