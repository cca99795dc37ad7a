import { Button, NativeSelect, Textarea, TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { openClusterDialog } from '../clusters/clusters-store.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { changeDraft, useDraft } from './draft-store.ts';
import { useDraftField } from './form-field.ts';
import { ResourceInput } from './resource-input.tsx';
import { RowList } from './row-list.tsx';

function Variables(): ReactElement {
  const environment = useDraft(({ draft }) => draft.environment);
  return (
    <RowList
      title="Variables"
      hint="Set after the modules are loaded, exactly as typed. Prepend adds a folder to a list such as PATH."
      noun="variable"
      rows={environment}
      onChange={(rows) => changeDraft({ environment: rows })}
      addLabel="Add a variable"
      onAdd={() => changeDraft({ environment: [...environment, { name: '', value: '', prepend: false }] })}
      renderRow={({ name, value, prepend }, change, place) => (
        <>
          <TextInput
            name="environment"
            aria-label={`Name of ${place}`}
            className="code-input"
            placeholder="NAME"
            flex={2}
            spellCheck={false}
            value={name}
            onChange={(event) => change({ name: event.currentTarget.value })}
          />
          <NativeSelect
            aria-label={`Action of ${place}`}
            data={['Set to', 'Prepend']}
            value={prepend ? 'Prepend' : 'Set to'}
            onChange={(event) => change({ prepend: event.currentTarget.value === 'Prepend' })}
          />
          <TextInput
            aria-label={`Value of ${place}`}
            className="code-input"
            flex={3}
            spellCheck={false}
            value={value}
            onChange={(event) => change({ value: event.currentTarget.value })}
          />
        </>
      )}
    />
  );
}

function SessionEnvironment(): ReactNode {
  const session = useDraft(({ draft }) => draft.session);
  if (!session) return null;
  return (
    <TextInput
      label="The session’s environment"
      description="A conda environment’s name or folder, or a virtualenv’s folder"
      className="code-input"
      spellCheck={false}
      value={session.activate ?? ''}
      onChange={(event) => changeDraft({ session: { ...session, activate: event.currentTarget.value } })}
    />
  );
}

export function EnvironmentPanel({ cluster }: { cluster: Cluster }): ReactElement {
  const field = useDraftField();
  const { prologue, epilogue } = cluster.settings;
  return (
    <>
      <Textarea
        label="Arguments"
        className="code-input"
        autosize
        minRows={2}
        {...field('args', undefined, 'One per line, passed exactly as typed')}
      />
      <TextInput
        label="Modules"
        className="code-input"
        {...field('modules', undefined, 'Loaded in this order, such as gcc/13 openmpi')}
      />
      <Variables />
      <SessionEnvironment />
      <ResourceInput field="apptainerImage" scheduler={cluster.scheduler} />
      <ResourceInput field="shifterImage" scheduler={cluster.scheduler} />
      <section className="row-list" aria-label="Prologue and epilogue">
        <h3>Prologue and epilogue</h3>
        <p className="muted form-hint">
          Shell lines around every job’s script on {clusterLabel(cluster.name)}.
        </p>
        {prologue && <CodeBlock title="Prologue" text={prologue} />}
        {epilogue && <CodeBlock title="Epilogue" text={epilogue} />}
        <Button size="xs" variant="default" onClick={() => openClusterDialog(cluster)}>
          Cluster settings…
        </Button>
      </section>
    </>
  );
}
