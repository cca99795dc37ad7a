import './sessions.css';
import { Button, Group, Modal, NativeSelect, Radio, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { type Failure, JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { type JobRequestInput, randomKey } from '../../shared/model/request.ts';
import type { Template } from '../../shared/model/template.ts';
import { clusterOrFirst, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { useIsPicking } from '../files/file-picker.tsx';
import { revealJob } from '../jobs/jobs-store.ts';
import { closeAppDialog, useNavigation } from '../navigation/navigation-store.ts';
import { openTemplate } from '../submit/opening.ts';
import { CHECKS } from '../submit/submitting.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { SessionFields } from './session-fields.tsx';
import { formOf, requestOf, type SessionForm, slotOf, useLastSessions } from './session-form.ts';

async function submit(cluster: string, request: JobRequestInput, despiteChecks: boolean): Promise<void> {
  const input = { cluster, key: randomKey(), request };
  const { problems = [] } = despiteChecks ? {} : await api.checkRequest({ ...input, askCluster: true });
  const error = problems.find(({ severity }) => severity === 'error');
  if (error) throw problem('invalid', 'Not started.', error.message, CHECKS);
  const { job, refusal } = await api.submit(input);
  if (refusal) throw new JobdeckError(refusal);
  revealJob(job);
}

const scrollIntoView = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

function NewSession({ kinds, clusters }: { kinds: Template[]; clusters: Cluster[] }): ReactElement {
  const last = useLastSessions();
  const [kindName, setKindName] = useState(last.kind);
  const [clusterName, setClusterName] = useState(useNavigation.getState().cluster ?? last.cluster);
  // What has been typed stays when another kind or cluster is chosen.
  const [typed, setTyped] = useState<Partial<SessionForm>>({});
  const [failure, setFailure] = useState<Failure | null>(null);
  const [isBusy, setBusy] = useState(false);
  const kind = kinds.find(({ name }) => name === kindName) ?? kinds[0]!;
  const cluster = clusterOrFirst(clusters, clusterName);
  const slot = slotOf(cluster, kind);
  const form = { ...(last.forms[slot] ?? formOf(kind)), ...typed };

  const attempt = (action: () => Promise<void> | void): void => {
    if (isBusy) return;
    setBusy(true);
    setFailure(null);
    void Promise.resolve()
      .then(action)
      .then(closeAppDialog, (error: unknown) => setFailure(toFailure(error)))
      .finally(() => setBusy(false));
  };
  const start = (despiteChecks: boolean): void =>
    attempt(async () => {
      await submit(cluster.name, requestOf(cluster, kind, form), despiteChecks);
      useLastSessions.setState({
        cluster: cluster.name,
        kind: kind.name,
        forms: { ...last.forms, [slot]: form },
      });
    });
  const openInForm = (): void =>
    attempt(() => {
      const request = { ...requestOf(cluster, kind, form), environment: kind.request.environment };
      openTemplate({ ...kind, request }, { cluster: cluster.name, values: form.values });
      useNavigation.setState({ view: 'submit', openJobId: null });
    });
  const choose = (set: (name: string) => void, name: string): void => {
    setFailure(null);
    set(name);
  };
  const change = (changed: Partial<SessionForm>): void => setTyped({ ...typed, ...changed });
  const anyway = failure?.field === CHECKS && (
    <Button size="xs" variant="default" onClick={() => start(true)}>
      Start anyway
    </Button>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        start(false);
      }}
    >
      <Stack gap="sm">
        <Radio.Group aria-label="Kind" value={kind.name} onChange={(name) => choose(setKindName, name)}>
          <div className="session-kinds">
            {kinds.map(({ name, description }) => (
              <Radio.Card key={name} value={name} data-autofocus={name === kind.name || undefined}>
                <strong>{name}</strong>
                <span className="muted">{description ?? 'Your own'}</span>
              </Radio.Card>
            ))}
          </div>
        </Radio.Group>
        <NativeSelect
          label="Cluster"
          data={clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) }))}
          value={cluster.name}
          onChange={(event) => choose(setClusterName, event.currentTarget.value)}
        />
        <SessionFields {...{ cluster, kind, form, change, failure }} />
        {failure && (
          <div ref={scrollIntoView}>
            <FailureNotice failure={failure} action={anyway} />
          </div>
        )}
        <Group justify="space-between" mt={4}>
          <Button variant="default" onClick={openInForm}>
            Open in the full form
          </Button>
          <Button type="submit" loading={isBusy}>
            Start session
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function SessionDialog(): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const query = useQuery(engineQuery('listTemplates', {}));
  const kinds = query.data?.filter(({ request }) => request.session);
  const failure = failureOf(query);
  const isCovered = useIsPicking();
  return (
    <Modal
      opened={!query.isPending}
      size={620}
      title="New session"
      closeOnClickOutside={false}
      closeOnEscape={!isCovered}
      trapFocus={!isCovered}
      onClose={closeAppDialog}
    >
      {failure && <FailureNotice failure={failure} />}
      {kinds && <NewSession kinds={kinds} clusters={clusters} />}
    </Modal>
  );
}
