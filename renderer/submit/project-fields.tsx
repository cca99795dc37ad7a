import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import { FolderGit2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { describeAmount, describeCommit } from '../../shared/model/code.ts';
import { lastName } from '../../shared/model/files.ts';
import { WithCode } from '../ui/notice.tsx';
import { useFaults } from './checks-store.ts';
import { CodeContents } from './code-contents.tsx';
import { HOLDS_PREVIEW, useCodePreview } from './code-preview.ts';
import { hasCode } from './draft-project.ts';
import { changeDraft, useDraft } from './draft-store.ts';
import { FolderInput } from './folder-input.tsx';
import { goToField, useDraftField } from './form-field.ts';

export function ProjectFields({ cluster }: { cluster: Cluster }): ReactElement {
  const draft = useDraft((state) => state.draft);
  const { codeCluster, codeFolder, project } = draft;
  const field = useDraftField();
  const isAtFault = useFaults();
  const { failure } = useCodePreview();
  const isRemote = cluster.settings.connection.kind !== 'local';
  const places = [...new Set(['', isRemote ? cluster.name : '', codeCluster])];
  const hint =
    codeFolder === project?.code?.folder
      ? `From ${project.path}`
      : 'The job runs in its own copy of it, as it is when you submit, less what git ignores';
  return (
    <section className="project-fields" aria-label="Project">
      <div>
        <FolderInput
          label="Project folder"
          cluster={codeCluster || LOCAL_CLUSTER}
          placeholder="None"
          flex={1}
          {...field('codeFolder', undefined, hint)}
          {...HOLDS_PREVIEW}
          name="code"
          error={failure ? <WithCode text={`${failure.message} ${failure.nextStep}`} /> : isAtFault('code')}
          inputWrapperOrder={['label', 'input', failure ? 'error' : 'description']}
          onPick={(path) => changeDraft({ codeFolder: path })}
        />
        {places.length > 1 && (
          <NativeSelect
            label="It is on"
            data={places.map((value) => ({ value, label: clusterLabel(value || LOCAL_CLUSTER) }))}
            value={codeCluster}
            onChange={(event) => changeDraft({ codeCluster: event.currentTarget.value })}
          />
        )}
      </div>
      {hasCode(draft) && (
        <>
          <div className="field-grid">
            <Textarea
              label="Links"
              className="code-input"
              autosize
              placeholder="None"
              {...field(
                'links',
                undefined,
                'Such as data, one per line. Not copied, but linked to the same path in the working folder',
              )}
              {...HOLDS_PREVIEW}
            />
            <TextInput
              label="Start in subfolder"
              className="code-input"
              placeholder="The top of the copy"
              {...field('subfolder')}
            />
          </div>
          <CodeContents />
        </>
      )}
    </section>
  );
}

/** One line among the main fields, which leads to the rest. */
export function ProjectLine(): ReactElement {
  const folder = useDraft(({ draft }) => draft.codeFolder.trim());
  const { preview, failure } = useCodePreview();
  const facts = preview
    ? `: ${describeAmount(preview)}, ${describeCommit(preview)}`
    : failure
      ? ' cannot be made'
      : '';
  return (
    <button
      type="button"
      className="plain-button project-line"
      data-failed={failure ? true : undefined}
      onClick={() => goToField('code')}
    >
      <FolderGit2 size={14} aria-hidden />
      <span>
        {folder ? `Its own copy of ${lastName(folder)}${facts}` : 'Give the job its own copy of a project…'}
      </span>
    </button>
  );
}
