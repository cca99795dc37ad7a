import { MultiSelect, NativeSelect, Stack, TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import type { ClusterChoices } from '../../shared/model/capacity.ts';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { isFinal } from '../../shared/model/job.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { useJobs } from '../jobs/jobs-store.ts';
import { MoreFields } from '../ui/form-fields.tsx';
import { useChecks, useFaults } from './checks-store.ts';
import { hasCode } from './draft-project.ts';
import { changeDraft, chooseCluster, useDraft } from './draft-store.ts';
import { FolderInput } from './folder-input.tsx';
import { typeInto, useFillable } from './form-field.ts';
import { ParameterField } from './parameter-field.tsx';
import { ProjectLine } from './project-fields.tsx';
import { ResourceFields } from './resource-fields.tsx';
import { ResourceInput, useIsInUse } from './resource-input.tsx';
import { RetryFields } from './retry-fields.tsx';
import { WhereButton } from './where-dialog.tsx';

const MAX_JOBS_OFFERED = 50;

function ParameterFields({ columns }: { columns: string[] }): ReactNode {
  const { parameters, values, template } = useDraft((state) => state.draft);
  const isAtFault = useFaults();
  if (parameters.length === 0) return null;
  return (
    <fieldset className="parameters">
      <legend>{template} template</legend>
      {parameters.map((parameter) => {
        const { name, label = name } = parameter;
        return columns.includes(name) ? (
          <TextInput key={name} label={label} disabled placeholder="Set by the sweep" value="" />
        ) : (
          <ParameterField
            key={name}
            parameter={parameter}
            values={values}
            isAtFault={isAtFault(`parameter:${name}`)}
            onChange={(changed) => changeDraft({ values: changed })}
          />
        );
      })}
    </fieldset>
  );
}

/** What the scheduler also gets, as an array or a whole node. In the script's order, as a later one may win. */
function OtherDirectives(): ReactNode {
  const reading = useChecks(({ fields }) => fields.script);
  if (!reading?.isNative) return null;
  const others = reading.directives.flatMap(({ unmapped, ignoredBecause }) =>
    ignoredBecause ? [] : unmapped,
  );
  if (others.length === 0) return null;
  return (
    <p className="form-hint muted other-directives">
      Also in the script:{' '}
      {[...new Set(others)].map((option) => (
        <code key={option}>{option} </code>
      ))}
    </p>
  );
}

function AfterField(): ReactElement {
  const after = useDraft(({ draft }) => draft.after);
  const jobs = useJobs((state) => state.jobs);
  const live = [...jobs.values()].filter(({ state }) => !isFinal(state)).map(({ id }) => id);
  const data = [...new Set([...after, ...live.toReversed()])].map((id) => ({
    value: id,
    label: `${jobs.get(id)?.name ?? 'Job'} (${id})`,
  }));
  return (
    <MultiSelect
      label="Wait for jobs"
      description="It starts only if all of them succeed"
      inputWrapperOrder={['label', 'input', 'description']}
      placeholder={after.length > 0 ? undefined : 'No other job'}
      nothingFoundMessage="No such job is waiting or running"
      searchable
      hidePickedOptions
      limit={MAX_JOBS_OFFERED}
      data={data}
      value={after}
      onChange={(ids) => changeDraft({ after: ids })}
    />
  );
}

export function RequestFields({
  cluster,
  choices,
  columns,
}: {
  cluster: Cluster;
  choices: ClusterChoices;
  /** The sweep's. */
  columns: string[];
}): ReactElement {
  const { scheduler } = cluster;
  const fileName = useDraft(({ draft }) => draft.fileName);
  const hasParents = useDraft(({ draft }) => draft.after.length > 0);
  const workdir = useChecks((state) => state.projectFolder ?? state.workdir);
  const isCopied = useDraft(({ draft }) => hasCode(draft));
  const field = useFillable(scheduler);
  const isTimed = useIsInUse(scheduler, ['startAt', 'mail']);
  const clusters = useClusters((state) => state.clusters).map(({ name }) => ({
    value: name,
    label: clusterLabel(name),
  }));
  return (
    <Stack gap="sm">
      <div className="field-grid">
        <NativeSelect
          label="Cluster"
          data={clusters}
          value={cluster.name}
          onChange={(event) => chooseCluster(event.currentTarget.value)}
        />
        <TextInput label="Name" {...field('name', fileName ?? 'job')} />
      </div>
      <WhereButton cluster={cluster} />
      <FolderInput
        label="Working folder"
        cluster={cluster.name}
        {...field('workdir', workdir, isCopied ? 'The job’s copy is made below it' : undefined)}
        onPick={(path) => typeInto('workdir', scheduler.family, path)}
      />
      <ProjectLine />
      <ParameterFields columns={columns} />
      <ResourceFields cluster={cluster} choices={choices} />
      <OtherDirectives />
      <MoreFields title={scheduler.fields.mail ? 'Start and mail' : 'Start'} mustShow={isTimed || hasParents}>
        <AfterField />
        <div className="field-grid">
          <ResourceInput field="startAt" scheduler={scheduler} />
          <ResourceInput field="mail" scheduler={scheduler} />
        </div>
      </MoreFields>
      <RetryFields cluster={cluster} />
    </Stack>
  );
}
