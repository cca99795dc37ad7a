import { Button, Checkbox, Group, NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { lastName } from '../../shared/model/files.ts';
import type { Run } from '../../shared/model/workflow.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, keepPreviousOf } from '../engine/queries.ts';
import { attempt, Notice } from '../ui/notice.tsx';
import { isUnsaved, saveDraft, useEditor } from './editor-store.ts';
import { PlanDialog } from './plan-dialog.tsx';

export function RunDialog({ path, onClose }: { path: string; onClose: () => void }): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const wanted = useEditor((state) => state.cluster);
  const { name: cluster = LOCAL_CLUSTER, scheduler } = clusters.find(({ name }) => name === wanted) ?? {};
  const [wantsDetach, setDetach] = useState(false);
  const [treatments, setTreatments] = useState(new Map<string, string>());
  const detach = wantsDetach && scheduler?.hasQueue === true;
  const treated = (treatment: string): string[] =>
    [...treatments.keys()].filter((step) => treatments.get(step) === treatment);
  const options = { path, cluster, detach, force: treated('force'), accept: treated('accept') };
  const plan = useQuery({ ...engineQuery('planWorkflow', options), ...keepPreviousOf(cluster) });
  const onTreat = (step: string, treatment: string): void =>
    setTreatments(new Map(treatments).set(step, treatment));
  return (
    <PlanDialog
      title={`Run ${lastName(path)}`}
      plan={plan}
      choice={{ treatments, onTreat }}
      start={(agreed) => api.runWorkflow({ ...agreed, ...options })}
      onForce={(steps) =>
        setTreatments(new Map([...treatments, ...steps.map((step) => [step, 'force'] as const)]))
      }
      onClose={onClose}
    >
      <Group align="flex-end" gap="lg" wrap="nowrap">
        <NativeSelect
          label="Cluster"
          w={220}
          data={clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) }))}
          value={cluster}
          onChange={({ target }) => useEditor.setState({ cluster: target.value })}
        />
        {scheduler?.hasQueue && (
          <Checkbox
            label="Submit it all to the scheduler now"
            description="It then finishes with Jobdeck closed."
            checked={detach}
            onChange={({ target }) => setDetach(target.checked)}
          />
        )}
      </Group>
    </PlanDialog>
  );
}

export function RerunDialog({
  run: { id, name, path },
  forced = [],
  onClose,
}: {
  run: Run;
  /** Steps to run again though they succeeded. */
  forced?: string[];
  onClose: () => void;
}): ReactElement {
  const [force, setForce] = useState(forced);
  const plan = useQuery(engineQuery('planRerun', { id, force }));
  const draft = useEditor(({ drafts }) => drafts[path]);
  const save = (
    <Button size="xs" variant="default" onClick={() => attempt(saveDraft(path).then(() => plan.refetch()))}>
      Save them
    </Button>
  );
  return (
    <PlanDialog
      title={`Rerun ${name}`}
      plan={plan}
      start={(agreed) => api.rerunWorkflow({ ...agreed, id, force })}
      onForce={(steps) => setForce([...force, ...steps])}
      onClose={onClose}
    >
      {draft && isUnsaved(draft) && (
        <Notice tone="warn" action={save}>
          Your changes in the editor are not saved, so this plan is without them.
        </Notice>
      )}
    </PlanDialog>
  );
}
