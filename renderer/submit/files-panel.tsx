import { Checkbox, Textarea, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import { STAGING_LABELS } from '../../shared/model/carry-over.ts';
import { type Cluster, LOCAL_CLUSTER, type SchedulerInfo } from '../../shared/model/cluster.ts';
import { lastName } from '../../shared/model/files.ts';
import { pickPaths } from '../files/file-picker.tsx';
import { changeDraft, useDraft } from './draft-store.ts';
import { FolderInput } from './folder-input.tsx';
import { useDraftField } from './form-field.ts';
import { ProjectFields } from './project-fields.tsx';
import { RowList } from './row-list.tsx';

const STAGING_FIELDS = {
  inputs: ['stageIn', 'Copied to the node first, one path per line'],
  outputs: ['stageOut', 'Copied back afterwards, one path per line'],
  host: ['stageHost', 'Holds the files and receives the logs'],
  folder: ['stageFolder', 'On the node; its files are linked to their original paths'],
} as const;

async function addUploads(): Promise<void> {
  const paths = await pickPaths({
    cluster: LOCAL_CLUSTER,
    choose: 'several',
    title: 'Inputs',
    confirmLabel: 'Add',
  });
  const { uploads } = useDraft.getState().draft;
  const added = paths.filter((path) => !uploads.some(({ from }) => from === path));
  if (added.length > 0) changeDraft({ uploads: [...uploads, ...added.map((from) => ({ from, to: '' }))] });
}

function Staging({ scheduler }: { scheduler: SchedulerInfo }): ReactElement {
  const isStaged = useDraft(({ draft }) => draft.isStaged);
  const field = useDraftField();
  return (
    <>
      <Checkbox
        name="staging"
        label={`Let ${scheduler.label} copy files to and from the node`}
        description="For nodes that do not share the login node’s disk"
        radius="sm"
        checked={isStaged}
        onChange={(event) => changeDraft({ isStaged: event.currentTarget.checked })}
      />
      {isStaged &&
        scheduler.staging.map((part) => {
          const [name, hint] = STAGING_FIELDS[part];
          const props = {
            label: STAGING_LABELS[part],
            className: 'code-input',
            ...field(name, undefined, hint),
          };
          return part === 'inputs' || part === 'outputs' ? (
            <Textarea key={part} autosize minRows={2} {...props} />
          ) : (
            <TextInput key={part} {...props} />
          );
        })}
    </>
  );
}

export function FilesPanel({ cluster }: { cluster: Cluster }): ReactElement {
  const { scheduler } = cluster;
  const { uploads, overwrite } = useDraft((state) => state.draft);
  const field = useDraftField();
  return (
    <>
      <ProjectFields cluster={cluster} />
      <RowList
        title="Inputs"
        hint="Uploaded from this computer to the working folder before the job is submitted."
        noun="input"
        rows={uploads}
        onChange={(rows) => changeDraft({ uploads: rows })}
        addLabel="Add files or folders…"
        onAdd={() => void addUploads()}
        renderRow={({ from, to }, change, place) => (
          <>
            <code className="clipped upload-source" title={from}>
              <bdi>{from}</bdi>
            </code>
            <span className="muted">as</span>
            <TextInput
              name="to"
              aria-label={`Name of ${place} in the working folder`}
              className="code-input"
              flex={2}
              placeholder={lastName(from)}
              value={to}
              onChange={(event) => change({ to: event.currentTarget.value })}
            />
          </>
        )}
      />
      <Textarea
        label="Declared outputs"
        className="code-input"
        autosize
        minRows={2}
        {...field(
          'outputs',
          undefined,
          'Files or folders it should leave in the working folder, one per line',
        )}
      />
      <FolderInput
        label="Fetch outputs to"
        cluster={LOCAL_CLUSTER}
        placeholder="Leave them where they are"
        {...field(
          'fetchTo',
          undefined,
          'A folder on this computer; fetched when the job has ended and Jobdeck is open',
        )}
        onPick={(fetchTo) => changeDraft({ fetchTo })}
      />
      <Checkbox
        label="Replace files that differ, in both directions"
        radius="sm"
        checked={overwrite}
        onChange={(event) => changeDraft({ overwrite: event.currentTarget.checked })}
      />
      {scheduler.staging.length > 0 && <Staging scheduler={scheduler} />}
    </>
  );
}
