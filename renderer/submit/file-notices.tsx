import { Button, Group } from '@mantine/core';
import { type ReactElement, useEffect } from 'react';
import type { Cluster } from '../../shared/model/cluster.ts';
import { Notice } from '../ui/notice.tsx';
import { changedFiles, doWithoutProject, lookAtFiles, useFindings } from './changed-files.ts';
import { useTyping } from './code-preview.ts';
import { inForm, useDraft } from './draft-store.ts';

/** Tells of the draft's files that have changed, whenever the user comes back to the form. */
export function FileNotices({ cluster: { link } }: { cluster: Cluster }): ReactElement {
  const { id, draft } = useDraft();
  const { source, codeFolder, codeCluster, usesProject } = draft;
  const findings = useFindings();
  const isTyping = useTyping((state) => state.isTyping);
  const isConnected = link === 'connected';
  useEffect(() => {
    if (isTyping) return undefined;
    const look = (): void => void lookAtFiles({ maySignIn: false });
    look();
    addEventListener('focus', look);
    return () => removeEventListener('focus', look);
  }, [id, source, codeFolder, codeCluster, isConnected, isTyping]);
  return (
    <>
      {changedFiles(draft, findings).map(({ name, take, keep }) => (
        <Notice
          key={name}
          tone="warn"
          isCompact
          title={`${name} has changed.`}
          action={
            <Group gap="xs" wrap="nowrap">
              <Button size="xs" variant="default" onClick={() => void inForm(take)}>
                Use the file
              </Button>
              <Button size="xs" variant="default" onClick={keep}>
                Keep the form’s
              </Button>
            </Group>
          }
        >
          The form has another version.
        </Notice>
      ))}
      {usesProject && findings.projectFailure && (
        <Notice
          tone="bad"
          title={findings.projectFailure.message}
          action={
            <Button size="xs" variant="default" onClick={doWithoutProject}>
              Do without it
            </Button>
          }
        >
          Correct the file, and the form takes its values.
        </Notice>
      )}
    </>
  );
}
