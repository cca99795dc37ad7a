import './submit.css';
import { Button, Tabs } from '@mantine/core';
import { useDebouncedValue, useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo } from 'react';
import { type ClusterChoices, NO_CHOICES } from '../../shared/model/capacity.ts';
import { type Cluster, clusterLabel, type SchedulerInfo } from '../../shared/model/cluster.ts';
import { countOf, parseRanges } from '../../shared/format/ranges.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import type { Sheet } from '../../shared/model/sweep.ts';
import { plural } from '../../shared/format/words.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { engineQuery, useRefetchOnChange } from '../engine/queries.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { ChecksPanel } from './checks-panel.tsx';
import { checkDraft, useDryRun } from './checks-store.ts';
import { argumentsOf, sheetOf } from './draft-request.ts';
import { type FormTab, showTab, useDraft } from './draft-store.ts';
import { ClusterGone } from './cluster-gone.tsx';
import { CostLine, useCost } from './cost-line.tsx';
import { DropArea } from './drop-area.tsx';
import { EnvironmentPanel } from './environment-panel.tsx';
import { ExactSubmission } from './exact-submission.tsx';
import { FileNotices } from './file-notices.tsx';
import { FilesPanel } from './files-panel.tsx';
import { FormHeader } from './form-header.tsx';
import { RequestFields } from './request-fields.tsx';
import { ScriptEditor } from './script-editor.tsx';
import { CHECKS, submitDraft, useSubmitting } from './submitting.ts';
import { SweepPanel } from './sweep-panel.tsx';

const CHECK_AFTER_MS = 300;

/** The lists only help: any name can be typed, also while the cluster is out of reach. */
function useChoices({ name, link }: Cluster): ClusterChoices {
  const enabled = link === 'connected';
  const { data } = useQuery({ ...engineQuery('clusterChoices', { cluster: name }), enabled });
  return enabled && data ? data : NO_CHOICES;
}

/** The checks tell why parameters cannot be read. */
function useSheet(): Sheet | null {
  const { sweepKind, grid, sheet } = useDraft((state) => state.draft);
  return useMemo(() => {
    try {
      return sheetOf({ sweepKind, grid, sheet });
    } catch {
      return null;
    }
  }, [sweepKind, grid, sheet]);
}

function LastFailure({ scheduler }: { scheduler: SchedulerInfo }): ReactNode {
  const failure = useDraft((state) => state.failure);
  const options = useSubmitting((state) => state.options);
  if (!failure) return null;
  const again = (label: string, more: typeof options): ReactElement => (
    <Button size="xs" variant="default" onClick={() => void submitDraft(scheduler, { ...options, ...more })}>
      {label}
    </Button>
  );
  const action =
    failure.code === 'no-workdir'
      ? again('Create it and submit', { createWorkdir: true })
      : failure.field === CHECKS && again('Submit anyway', { despiteErrors: true });
  return <FailureNotice failure={failure} action={action} />;
}

/** The count shows what a tab holds while another is open. */
function CountedTab({ value, label, count }: { value: FormTab; label: string; count: number }): ReactElement {
  return (
    <Tabs.Tab value={value}>
      {label} {count > 0 && <span className="tab-count numeric">{count.toLocaleString('en')}</span>}
    </Tabs.Tab>
  );
}

function Workspace({ cluster, sheet }: { cluster: Cluster; sheet: Sheet | null }): ReactElement {
  const { draft, tab } = useDraft();
  const { scheduler } = cluster;
  const { modules, typed } = draft;
  const cost = useCost(cluster);
  const settings = [...argumentsOf(draft.args), ...draft.environment, ...(modules.match(/\S+/g) ?? [])];
  const images = [typed.apptainerImage, typed.shifterImage].filter(Boolean);
  const staged = draft.isStaged ? [draft.stageIn, draft.stageOut] : [];
  const files = [...draft.uploads, ...[draft.codeFolder, draft.outputs, ...staged].flatMap(nonEmptyLines)];
  return (
    <div className="card" data-tab={tab}>
      {/* The editor stays, with its undo history, while another tab is open. */}
      <Tabs
        value={tab}
        onChange={(value) => showTab(value as FormTab)}
        keepMounted={false}
        keepMountedMode="display-none"
      >
        <Tabs.List>
          <Tabs.Tab value="script">Editor</Tabs.Tab>
          <CountedTab value="sweep" label="Sweep" count={sheet?.rows.length ?? 0} />
          <CountedTab value="environment" label="Environment" count={settings.length + images.length} />
          <CountedTab value="files" label="Files" count={files.length} />
          <Tabs.Tab value="exact">Exact submission</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="script" keepMounted>
          <ScriptEditor />
        </Tabs.Panel>
        <Tabs.Panel value="sweep" className="scrolls">
          <SweepPanel sheet={sheet} scheduler={scheduler} />
        </Tabs.Panel>
        <Tabs.Panel value="environment" className="scrolls form-page">
          <EnvironmentPanel cluster={cluster} />
        </Tabs.Panel>
        <Tabs.Panel value="files" className="scrolls form-page">
          <FilesPanel cluster={cluster} />
        </Tabs.Panel>
        <Tabs.Panel value="exact" className="scrolls exact-submission">
          <ExactSubmission scheduler={scheduler} />
        </Tabs.Panel>
      </Tabs>
      {cost && <CostLine cluster={cluster.name} cost={cost} />}
      <ChecksPanel scheduler={scheduler} costWarnings={cost?.warnings ?? []} />
    </div>
  );
}

function Footer({
  cluster: { name, scheduler },
  sheet,
}: {
  cluster: Cluster;
  sheet: Sheet | null;
}): ReactElement {
  const { isBusy, options } = useSubmitting();
  const [dryRun, isAskingCluster] = useDryRun(scheduler);
  const only = parseRanges(useDraft(({ draft }) => draft.only).replaceAll(' ', ''));
  const tasks = sheet && plural(only ? countOf(only) : sheet.rows.length, 'task');
  useHotkeys(
    [['mod+Enter', () => !document.querySelector('[role=dialog]') && void submitDraft(scheduler)]],
    [],
    true,
  );
  return (
    <footer>
      <Button variant="default" px="sm" loading={isAskingCluster} onClick={dryRun}>
        Dry run
      </Button>
      <Button
        flex={1}
        px="sm"
        loading={isBusy && !options.isTrial}
        leftSection={<Send size={15} aria-hidden />}
        onClick={() => void submitDraft(scheduler)}
      >
        <span className="clipped">{tasks ? `Submit ${tasks}` : `Submit to ${clusterLabel(name)}`}</span>
      </Button>
    </footer>
  );
}

function SubmitForm({ cluster }: { cluster: Cluster }): ReactElement {
  const { id, draft } = useDraft();
  const choices = useChoices(cluster);
  const sheet = useSheet();
  const { scheduler, settings, host } = cluster;
  // The findings go to the checks' store, which the dry run and the editor share.
  const checks = useQuery({
    queryKey: ['checkDraft', id, choices, scheduler, settings, host],
    queryFn: () => checkDraft(scheduler),
  });
  useRefetchOnChange(checks, useDebouncedValue(draft, CHECK_AFTER_MS)[0]);
  return (
    <DropArea>
      <FormHeader cluster={cluster} />
      <LastFailure scheduler={scheduler} />
      <FileNotices cluster={cluster} />
      <div className="submit-body" key={id}>
        <Workspace cluster={cluster} sheet={sheet} />
        <section className="card" aria-label="Request">
          <div className="scrolls request-fields">
            <RequestFields cluster={cluster} choices={choices} columns={sheet?.columns ?? []} />
          </div>
          <Footer cluster={cluster} sheet={sheet} />
        </section>
      </div>
    </DropArea>
  );
}

export function SubmitView(): ReactElement {
  const cluster = useCluster(useDraft(({ draft }) => draft.cluster));
  return cluster ? <SubmitForm cluster={cluster} /> : <ClusterGone />;
}
