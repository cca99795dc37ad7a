import './shell.css';
import { type ReactElement, useEffect } from 'react';
import { ActivityView } from '../activity/activity-view.tsx';
import { CapacityView } from '../capacity/capacity-view.tsx';
import { ChartsView } from '../charts/charts-view.tsx';
import { ClusterDialog } from '../clusters/cluster-dialog.tsx';
import { CompareView } from '../compare/compare-view.tsx';
import { AppDialogs } from './app-dialogs.tsx';
import { useEngine } from '../engine/engine-store.ts';
import { FilePicker } from '../files/file-picker.tsx';
import { FilesView } from '../files/files-view.tsx';
import { HistoryView } from '../history/history-view.tsx';
import { useFirstImports } from '../history/use-history.ts';
import { DiffDialog } from '../code/diff-dialog.tsx';
import { JobDialogs } from '../jobs/job-dialogs.tsx';
import { JobsView } from '../job-list/jobs-view.tsx';
import { loadPreferences } from '../jobs/preferences-store.ts';
import { OverviewView } from '../overview/overview-view.tsx';
import { PromptDialog } from '../prompts/prompt-dialog.tsx';
import { saveDraftNow } from '../submit/draft-store.ts';
import { SubmitView } from '../submit/submit-view.tsx';
import { TerminalPanel } from '../terminal/terminal-panel.tsx';
import { ConfirmDialog } from '../ui/confirm.tsx';
import { attempt } from '../ui/notice.tsx';
import { WorkflowsView } from '../workflows/workflows-view.tsx';
import { useNavigation } from '../navigation/navigation-store.ts';
import { EngineNotice, EnginePlaceholder } from './engine-notice.tsx';
import { Sidebar } from './sidebar.tsx';

const VIEWS = {
  overview: OverviewView,
  jobs: JobsView,
  history: HistoryView,
  charts: ChartsView,
  cluster: CapacityView,
  submit: SubmitView,
  files: FilesView,
  workflows: WorkflowsView,
  activity: ActivityView,
  compare: CompareView,
};

export function App(): ReactElement {
  const { status, hasSnapshot } = useEngine();
  const View = VIEWS[useNavigation(({ view }) => view)];
  useFirstImports();
  useEffect(() => {
    if (status !== 'ready') return;
    attempt(loadPreferences());
    // What was typed while the engine was away has not been saved.
    void saveDraftNow();
  }, [status]);
  if (!hasSnapshot) {
    return (
      <main className="app">
        <EnginePlaceholder isLost={status === 'lost'} />
      </main>
    );
  }
  return (
    <div className="app">
      <Sidebar />
      <main>
        {status === 'lost' && <EngineNotice />}
        <View />
        <TerminalPanel />
      </main>
      <ClusterDialog />
      <JobDialogs />
      <DiffDialog />
      <AppDialogs />
      <FilePicker />
      <ConfirmDialog />
      <PromptDialog />
    </div>
  );
}
