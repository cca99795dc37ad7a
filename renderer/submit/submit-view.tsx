import './submit.css';
import { Button, FileButton, Tabs } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { FolderOpen, Send } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from '../../shared/cluster.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { changeDraft, loadScriptFile, submitDraft, useDraft } from './draft-store.ts';
import { ExactSubmission } from './exact-submission.tsx';
import { RequestFields } from './request-fields.tsx';
import { ScriptEditor } from './script-editor.tsx';

function SubmitForm({ cluster }: { cluster: Cluster }): ReactElement {
  const failure = useDraft((state) => state.failure);
  const isSubmitting = useDraft((state) => state.isSubmitting);
  const submit = (createWorkdir = false): void => void submitDraft(cluster.scheduler, createWorkdir);
  useHotkeys([['mod+Enter', () => submit()]], [], true);
  const createFolder = failure?.code === 'no-workdir' && (
    <Button size="xs" variant="default" onClick={() => submit(true)}>
      Create it and submit
    </Button>
  );
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>New job</h1>
          <p className="muted">Write or open a script, say what it needs, and submit.</p>
        </div>
        {/* Cleared on each use, so that the same file can be opened again after a change. */}
        <FileButton
          onChange={(file) => file && void loadScriptFile(file)}
          inputProps={{ 'aria-label': 'Script file', onClick: (event) => (event.currentTarget.value = '') }}
        >
          {(props) => (
            <Button size="xs" variant="default" leftSection={<FolderOpen size={14} aria-hidden />} {...props}>
              Open script…
            </Button>
          )}
        </FileButton>
      </header>
      {failure && <FailureNotice failure={failure} action={createFolder} />}
      <div className="submit-body">
        <div className="card">
          <Tabs defaultValue="script" keepMounted={false}>
            <Tabs.List>
              <Tabs.Tab value="script">Editor</Tabs.Tab>
              <Tabs.Tab value="exact">Exact submission</Tabs.Tab>
            </Tabs.List>
            <Tabs.Panel value="script">
              <ScriptEditor />
            </Tabs.Panel>
            <Tabs.Panel value="exact" className="scrolls exact-submission">
              <ExactSubmission scheduler={cluster.scheduler} />
            </Tabs.Panel>
          </Tabs>
        </div>
        <section className="card" aria-label="Request">
          <div className="scrolls request-fields">
            <RequestFields cluster={cluster} />
          </div>
          <footer>
            <Button
              fullWidth
              loading={isSubmitting}
              leftSection={<Send size={15} aria-hidden />}
              onClick={() => submit()}
            >
              Submit to {clusterLabel(cluster.name)}
            </Button>
          </footer>
        </section>
      </div>
    </div>
  );
}

export function SubmitView(): ReactElement | undefined {
  const cluster = useCluster(useDraft(({ draft }) => draft.cluster));
  const isGone = cluster === undefined;
  useEffect(() => {
    if (isGone) changeDraft({ cluster: LOCAL_CLUSTER });
  }, [isGone]);
  return cluster && <SubmitForm cluster={cluster} />;
}
