import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type ConnectionCheck, connectionCheck } from '../../shared/api/connection-check.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { showJobs } from '../navigation/navigation-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { optionalText } from '../ui/typed-values.ts';
import { CheckResult } from './check-result.tsx';
import { ClusterFields } from './cluster-fields.tsx';
import { type ClusterForm, formOf, settingsOf, suggestedName } from './cluster-form.ts';
import { closeClusterDialog, useCluster, useClusters } from './clusters-store.ts';
import { WebhookFields } from './webhook-fields.tsx';
import { webhookChangeOf, type WebhookForm, webhookFormOf } from './webhook-form.ts';

const nameOf = (form: ClusterForm): string => optionalText(form.name) ?? suggestedName(form);

async function save(form: ClusterForm, webhookForm: WebhookForm, editing: Cluster | null): Promise<void> {
  const { dialog } = useClusters.getState();
  const settings = settingsOf(form);
  const webhookChange = webhookChangeOf(webhookForm, editing?.webhook ?? null);
  const { name } = await (editing
    ? api.updateCluster({ cluster: editing.name, settings })
    : api.addCluster({ name: nameOf(form), settings, scheduler: optionalText(form.scheduler) }));
  if (webhookChange) await api.changeWebhook({ cluster: name, ...webhookChange });
  // The user may have gone elsewhere meanwhile.
  if (useClusters.getState().dialog !== dialog) return;
  if (!editing) showJobs(name);
  closeClusterDialog();
}

function remove({ name }: Cluster): void {
  closeClusterDialog();
  confirmFirst({
    title: `Remove ${name}?`,
    text: 'Jobdeck forgets this cluster and its job history, including unsubmitted jobs. Jobs on the cluster go on, and your own files there are not touched.',
    option: 'Also clear the folders that Jobdeck keeps there for ended jobs',
    confirmLabel: 'Remove cluster',
    action: (clear) => api.removeCluster({ cluster: name, clear }).then(() => showJobs(null)),
  });
}

function Dialog({ editing }: { editing: Cluster | null }): ReactElement {
  const [form, setForm] = useState(() => formOf(editing));
  const [webhookForm, setWebhookForm] = useState(() => webhookFormOf(editing));
  const [result, setResult] = useState<ConnectionCheck | null>(null);
  const failure = result?.failure ?? null;
  /** The name under which a login is being tried. */
  const [tried, setTried] = useState<string | null>(null);
  const isBusy = tried !== null;
  const current = useCluster(editing?.name ?? null) ?? editing;
  const run = (action: () => Promise<unknown>): void => {
    setTried(nameOf(form));
    setResult(null);
    void action()
      .catch((error: unknown) => setResult(connectionCheck(!form.isLocal, toFailure(error))))
      .finally(() => setTried(null));
  };
  const close = (): void => {
    if (tried) api.stopConnecting({ cluster: tried }).catch(() => {});
    closeClusterDialog();
  };
  return (
    <Modal
      opened
      size={560}
      onClose={close}
      closeOnClickOutside={false}
      closeOnEscape={!isBusy}
      title={editing ? `Settings of ${clusterLabel(editing.name)}` : 'Add a cluster'}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(() => save(form, webhookForm, current));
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
          >
            <WebhookFields
              form={webhookForm}
              change={(change) => setWebhookForm((before) => ({ ...before, ...change }))}
              failure={failure}
              cluster={current}
            />
          </ClusterFields>
          {editing && current?.hasSecrets && (
            <Group justify="space-between">
              <span className="muted">A password or passphrase is kept in the keychain.</span>
              <Button
                size="compact-sm"
                variant="default"
                onClick={() => run(() => api.forgetSecrets({ cluster: editing.name }))}
              >
                Forget it
              </Button>
            </Group>
          )}
          {result && <CheckResult check={result} />}
          <Group justify="flex-end" gap="xs" className="dialog-buttons">
            {editing && editing.name !== LOCAL_CLUSTER && (
              <Button variant="subtle" color="red" c="var(--tone-bad)" onClick={() => remove(editing)}>
                Remove…
              </Button>
            )}
            {editing && (
              <Button
                variant="default"
                mr="auto"
                disabled={isBusy}
                onClick={() =>
                  run(async () =>
                    setResult(await api.checkCluster({ cluster: editing.name, settings: settingsOf(form) })),
                  )
                }
              >
                Check connection
              </Button>
            )}
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
            <Button type="submit" loading={isBusy}>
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
  return dialog && <Dialog key={dialog.editing?.name} editing={dialog.editing} />;
}
