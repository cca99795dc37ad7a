import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import { DEFAULT_KEEP_DAYS, type SshTransport } from '../../shared/model/cluster-settings.ts';
import type { Failure } from '../../shared/model/failure.ts';
import { fieldBinder, MoreFields } from '../ui/form-fields.tsx';
import { LimitFields } from '../ui/limit-fields.tsx';
import { type ClusterForm, suggestedName } from './cluster-form.ts';
import { useClusters } from './clusters-store.ts';
import { FootprintLine } from './footprint.tsx';
import { HostField } from './host-field.tsx';

const CONNECTION_FIELDS = ['port', 'identityFile', 'sshConfigFile', 'scheduler', 'setup'];
const LIMIT_FIELDS = [
  'pollSeconds',
  'maxActiveJobs',
  'lagSeconds',
  'jobsFolder',
  'keepDays',
  'maxRunSeconds',
  'maxOutputMb',
];

const TRANSPORTS: { value: SshTransport; label: string }[] = [
  { value: 'auto', label: 'Choose for me' },
  { value: 'builtin', label: 'Built in' },
  { value: 'openssh', label: 'System OpenSSH' },
];

interface ClusterFieldsProps {
  form: ClusterForm;
  change: (change: Partial<ClusterForm>) => void;
  failure: Failure | null;
  editing: Cluster | null;
}

function ConnectionOptions({ form, change, failure, editing }: ClusterFieldsProps): ReactElement {
  const field = fieldBinder(form, change, failure);
  const schedulers = useClusters((state) => state.schedulers).map(({ kind, label }) => ({
    value: kind,
    label,
  }));
  return (
    <MoreFields
      title="Connection options"
      mustShow={CONNECTION_FIELDS.includes(failure?.field ?? '') || failure?.code === 'sign-in'}
    >
      {!form.isLocal && (
        <>
          <SimpleGrid cols={2} spacing="sm">
            <TextInput label="Private key" placeholder="ssh-agent, then ~/.ssh" {...field('identityFile')} />
            <TextInput label="Port" placeholder="22" inputMode="numeric" {...field('port')} />
          </SimpleGrid>
          <SimpleGrid cols={2} spacing="sm">
            <TextInput
              label="SSH configuration file"
              placeholder="~/.ssh/config"
              {...field('sshConfigFile')}
            />
            <NativeSelect label="SSH client" data={TRANSPORTS} {...field('transport')} />
          </SimpleGrid>
          <Checkbox
            label="Reconnect by itself when that needs no prompt"
            description="Turn this off if even a login without prompts rings your phone"
            checked={form.reconnect}
            onChange={(event) => change({ reconnect: event.currentTarget.checked })}
          />
        </>
      )}
      <SimpleGrid cols={2} spacing="sm">
        <NativeSelect
          label="Scheduler"
          disabled={editing !== null}
          data={[{ value: '', label: 'Detect' }, ...schedulers]}
          {...field('scheduler')}
          onChange={(event) => change({ scheduler: event.currentTarget.value, traits: {} })}
        />
        <TextInput
          label="Setup line"
          placeholder="module load slurm"
          {...field('setup', undefined, 'Runs once after login')}
        />
      </SimpleGrid>
      {!editing && (
        <Checkbox
          label="The scheduler is on this computer: use no SSH"
          checked={form.isLocal}
          onChange={(event) => change({ isLocal: event.currentTarget.checked })}
        />
      )}
    </MoreFields>
  );
}

function Limits({ form, change, failure, editing }: ClusterFieldsProps): ReactElement {
  const field = fieldBinder(form, change, failure);
  const hasQueue = useClusters(
    ({ schedulers }) => schedulers.find(({ kind }) => kind === form.scheduler)?.hasQueue ?? true,
  );
  return (
    <MoreFields
      title="Polling and limits"
      mustShow={editing !== null || LIMIT_FIELDS.includes(failure?.field ?? '')}
    >
      <SimpleGrid cols={2} spacing="sm">
        {hasQueue ? (
          <>
            <TextInput
              label="Seconds between polls"
              placeholder="60"
              disabled={form.isManual}
              {...field('pollSeconds', undefined, 'Up to three times that when quiet')}
            />
            <TextInput
              label="Most jobs in the queue"
              placeholder="No limit"
              {...field('maxActiveJobs', undefined, 'Others wait while Jobdeck is open')}
            />
          </>
        ) : (
          <TextInput
            label="Slots"
            placeholder={String(editing?.host?.cpus ?? 'One per CPU')}
            {...field('maxActiveJobs', undefined, 'Jobs that may run at once')}
          />
        )}
        <TextInput
          label="Seconds to wait for late files"
          placeholder="60"
          {...field('lagSeconds', undefined, 'For slow storage or accounting')}
        />
        <TextInput
          label="Folder for job records"
          placeholder="~/.jobdeck"
          {...field('jobsFolder', undefined, 'Every node must see it')}
        />
        <TextInput
          label="Days to keep job folders"
          placeholder={editing ? 'Not chosen' : String(DEFAULT_KEEP_DAYS)}
          {...field('keepDays', undefined, 'After the job’s end; 0 is for ever')}
        />
      </SimpleGrid>
      {editing && <FootprintLine cluster={editing.name} />}
      <LimitFields field={field} />
      {hasQueue && (
        <Checkbox
          label="Poll only when I ask"
          checked={form.isManual}
          onChange={(event) => change({ isManual: event.currentTarget.checked })}
        />
      )}
      <Checkbox
        label="Let jobs record their CPU, memory and GPUs"
        checked={form.sampleUsage}
        onChange={(event) => change({ sampleUsage: event.currentTarget.checked })}
      />
      <Checkbox
        label="Keep temporary files of ended jobs, for debugging"
        checked={form.keepTemporaryFiles}
        onChange={(event) => change({ keepTemporaryFiles: event.currentTarget.checked })}
      />
    </MoreFields>
  );
}

function AroundJobs({ form, change, failure }: ClusterFieldsProps): ReactElement {
  const field = fieldBinder(form, change, failure);
  return (
    <MoreFields title="Prologue and epilogue" mustShow={Boolean(form.prologue || form.epilogue)}>
      <Textarea
        label="Prologue"
        className="code-input"
        autosize
        minRows={2}
        {...field(
          'prologue',
          undefined,
          'Shell lines before each job’s script. If the last fails, so does the job.',
        )}
      />
      <Textarea
        label="Epilogue"
        className="code-input"
        autosize
        minRows={2}
        {...field('epilogue', undefined, 'Shell lines after it, also when it has failed')}
      />
    </MoreFields>
  );
}

/** What was detected at the last login shows in an empty field. */
function Traits({ form, change, failure, editing }: ClusterFieldsProps): ReactNode {
  const scheduler = useClusters(({ schedulers }) => schedulers.find(({ kind }) => kind === form.scheduler));
  if (!scheduler?.traits.length) return null;
  return (
    <MoreFields title={`${scheduler.label} at this site`} mustShow={Object.keys(form.traits).length > 0}>
      {scheduler.traits.map(({ key, label, hint }) => (
        <TextInput
          key={key}
          label={label}
          description={hint}
          placeholder={editing?.host?.traits[key]}
          spellCheck={false}
          error={failure?.field === key}
          value={form.traits[key] ?? ''}
          onChange={(event) => change({ traits: { ...form.traits, [key]: event.currentTarget.value } })}
        />
      ))}
    </MoreFields>
  );
}

export function ClusterFields({
  children,
  ...props
}: ClusterFieldsProps & { children: ReactNode }): ReactElement {
  const { form, change, failure, editing } = props;
  const field = fieldBinder(form, change, failure);
  return (
    <>
      {!form.isLocal && <HostField form={form} change={change} isWrong={failure?.field === 'host'} />}
      <SimpleGrid cols={2} spacing="sm">
        {!form.isLocal && <TextInput label="User" placeholder="As ssh would choose" {...field('user')} />}
        {!editing && (
          <TextInput label="Name in Jobdeck" placeholder={suggestedName(form)} {...field('name')} />
        )}
      </SimpleGrid>
      <ConnectionOptions {...props} />
      {children}
      <Limits {...props} />
      <AroundJobs {...props} />
      <Traits {...props} />
    </>
  );
}
