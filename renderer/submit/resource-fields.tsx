import { Checkbox } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { type ClusterChoices, queueNamed } from '../../shared/model/capacity.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { ResourceField, Resources } from '../../shared/model/request.ts';
import { alternativesTo, PART_FIELDS, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { SizeAdvice } from './size-advice.tsx';
import { MoreFields } from '../ui/form-fields.tsx';
import { useFaults } from './checks-store.ts';
import { ContinueFields } from './continue-fields.tsx';
import { changeDraft, useDraft } from './draft-store.ts';
import { typedOf } from './draft.ts';
import { useFillable } from './form-field.ts';
import { FreeInPool, QueueField } from './queue-field.tsx';
import { ResourceInput, useIsInUse } from './resource-input.tsx';

const MAIN: ResourceField[] = ['cpus', 'gpus', 'nodes', 'tasks', 'account', 'qos', 'parallelEnvironment'];
// oxfmt-ignore
const PLACED: ResourceField[] = [
  ...MAIN, ...PART_FIELDS, 'queue', 'walltimeSeconds', 'memoryMb', 'startAt', 'mail', 'apptainerImage', 'shifterImage',
];
const FIRST_OF_MORE: ResourceField[] = ['memoryPerCpuMb', 'nice', 'reservation', 'constraint'];
/** Every field that has no place of its own, so that a new one needs no change here. */
const MORE = [...new Set([...FIRST_OF_MORE, ...RESOURCE_NAMES])].filter((field) => !PLACED.includes(field));

function Advice({ cluster, choices }: { cluster: Cluster; choices: ClusterChoices }): ReactNode {
  const { typed, fileName } = useDraft((state) => state.draft);
  const bind = useFillable(cluster.scheduler);
  const name = bind('name').value.trim() || fileName;
  const queue = queueNamed(choices, bind('queue').value.trim() || bind('queue').placeholder);
  const isOneTask = (['nodes', 'tasks'] as const).every((field) => !(Number(bind(field).value) > 1));
  const apply = (resources: Resources): void => {
    const replaced: string[] = RESOURCE_NAMES.filter((field) => resources[field]).flatMap(alternativesTo);
    const kept = Object.fromEntries(Object.entries(typed).filter(([field]) => !replaced.includes(field)));
    changeDraft({ typed: { ...kept, ...typedOf({ resources }, cluster.scheduler.family) } });
  };
  return (
    name && (
      <SizeAdvice cluster={cluster.name} name={name} queue={queue} isOneTask={isOneTask} apply={apply} />
    )
  );
}

export function ResourceFields({
  cluster,
  choices,
}: {
  cluster: Cluster;
  choices: ClusterChoices;
}): ReactElement {
  const { scheduler } = cluster;
  const { fields, mpiLauncher } = scheduler;
  const mpi = useDraft(({ draft }) => draft.mpi);
  const isAtFault = useFaults();
  const names: Partial<Record<ResourceField, string[]>> = {
    account: choices.accounts,
    qos: choices.qos,
    reservation: choices.reservations,
    parallelEnvironment: choices.parallelEnvironments,
  };
  // Where memory goes only by the CPU, that is the main way to ask for it.
  const memory = fields.memoryMb ? 'memoryMb' : 'memoryPerCpuMb';
  const more = MORE.filter((field) => fields[field] && field !== memory);
  const isMoreInUse = useIsInUse(scheduler, more);
  const inputs = (shown: ResourceField[]): ReactElement[] =>
    shown.map((field) => (
      <ResourceInput key={field} field={field} scheduler={scheduler} names={names[field]} />
    ));
  return (
    <>
      <div className="field-grid">
        {fields.queue && <QueueField key={cluster.name} cluster={cluster} queues={choices.queues} />}
        {!fields.queue && scheduler.hasQueue && <FreeInPool key={cluster.name} cluster={cluster} />}
        {inputs(['walltimeSeconds', memory])}
        <Advice cluster={cluster} choices={choices} />
        {inputs(MAIN)}
      </div>
      {mpiLauncher && (
        <Checkbox
          name="mpi"
          label={`Start the script once per task, with ${mpiLauncher.split(' ')[0]}`}
          radius="sm"
          checked={mpi}
          error={isAtFault('mpi')}
          onChange={(event) => changeDraft({ mpi: event.currentTarget.checked })}
        />
      )}
      <ContinueFields scheduler={scheduler} />
      {more.length > 0 && (
        <MoreFields title="More resources" mustShow={isMoreInUse}>
          <div className="field-grid">{inputs(more)}</div>
        </MoreFields>
      )}
    </>
  );
}
