import { Autocomplete, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { Failure } from '../../shared/model/failure.ts';
import type { Template } from '../../shared/model/template.ts';
import { engineQuery } from '../engine/queries.ts';
import { FolderInput } from '../submit/folder-input.tsx';
import { ParameterField } from '../submit/parameter-field.tsx';
import { matching } from '../submit/queue-field.tsx';
import { fieldBinder } from '../ui/form-fields.tsx';
import { DURATION, SIZE } from '../ui/typed-values.ts';
import type { SessionForm } from './session-form.ts';

interface FieldsProps {
  cluster: Cluster;
  kind: Template;
  form: SessionForm;
  change: (change: Partial<SessionForm>) => void;
  failure: Failure | null;
}

export function SessionFields({ cluster, kind, form, change, failure }: FieldsProps): ReactElement {
  const { fields } = cluster.scheduler;
  const field = fieldBinder(form, change, failure);
  const { data: choices } = useQuery({
    ...engineQuery('clusterChoices', { cluster: cluster.name }),
    enabled: cluster.link === 'connected',
  });
  const choice = (name: 'queue' | 'account', data: string[] = [], usual = 'Default'): ReactElement => (
    <Autocomplete
      {...field(name)}
      label={fields[name]}
      placeholder={usual}
      data={data}
      filter={({ options, search }) => matching(options as { value: string; label: string }[], search)}
      onChange={(text) => change({ [name]: text })}
    />
  );
  return (
    <>
      <div className="session-row">
        {fields.walltimeSeconds && <TextInput label="Time" {...field('walltimeSeconds', DURATION)} />}
        {fields.cpus && <TextInput label="CPUs" {...field('cpus')} />}
        {fields.memoryMb && <TextInput label="Memory" {...field('memoryMb', SIZE)} />}
        {fields.gpus && <TextInput label="GPUs" placeholder="None" {...field('gpus')} />}
      </div>
      {(fields.queue ?? fields.account) && (
        <div className="session-row">
          {fields.queue &&
            choice(
              'queue',
              choices?.queues.map(({ name }) => name),
              choices?.queues.find(({ isDefault }) => isDefault)?.name,
            )}
          {fields.account && choice('account', choices?.accounts)}
        </div>
      )}
      <div className="session-row">
        <TextInput label="Environment" placeholder="A conda name, or a folder" {...field('activate')} />
        <TextInput label="Modules" placeholder="Such as python cuda" {...field('modules')} />
      </div>
      <FolderInput
        label="Working folder"
        cluster={cluster.name}
        {...field('workdir')}
        onPick={(workdir) => change({ workdir })}
      />
      {kind.parameters.map((parameter) => (
        <ParameterField
          key={parameter.name}
          parameter={parameter}
          values={form.values}
          isAtFault={failure?.field === `parameter:${parameter.name}`}
          onChange={(values) => change({ values })}
        />
      ))}
    </>
  );
}
