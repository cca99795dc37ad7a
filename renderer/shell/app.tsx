import './shell.css';
import { Unplug } from 'lucide-react';
import { type ReactElement, useEffect } from 'react';
import { ActivityView } from '../activity/activity-view.tsx';
import { CapacityView } from '../capacity/capacity-view.tsx';
import { ChartsView } from '../charts/charts-view.tsx';
import { ClusterDialog } from '../clusters/cluster-dialog.tsx';
import { DeskDialogs } from '../desk/desk.tsx';
import { useEngine } from '../engine/engine-store.ts';
import { FilePicker } from '../files/file-picker.tsx';
import { FilesView } from '../files/files-view.tsx';
import { HistoryView } from '../history/history-view.tsx';
import { useFirstImports } from '../history/use-history.ts';
import { JobDialogs } from '../jobs/job-dialogs.tsx';
import { JobsView } from '../jobs/jobs-view.tsx';
import { loadPreferences } from '../jobs/preferences-store.ts';
import { OverviewView } from '../overview/overview-view.tsx';
import { PromptDialog } from '../prompts/prompt-dialog.tsx';
import { SubmitView } from '../submit/submit-view.tsx';
import { ConfirmDialog } from '../ui/confirm.tsx';
import { attempt, Notice, WithCode } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { WorkflowsView } from '../workflows/workflows-view.tsx';
import { useNavigation } from './navigation-store.ts';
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
};

export function App(): ReactElement {
  const { status, hasSnapshot } = useEngine();
  const View = VIEWS[useNavigation(({ view }) => view)];
  useFirstImports();
  useEffect(() => {
    if (status === 'ready') attempt(loadPreferences());
  }, [status]);
  if (!hasSnapshot) {
    return (
      <main className="app">
        {status === 'lost' ? (
          <Placeholder
            Icon={Unplug}
            title="The Jobdeck engine does not answer"
            text="Start Jobdeck again. In a browser, open the address that it prints."
          />
        ) : (
          <Placeholder text="Opening your jobs…" />
        )}
      </main>
    );
  }
  return (
    <div className="app">
      <Sidebar />
      <main>
        {status === 'lost' && (
          <Notice
            tone="bad"
            title="This page has lost the Jobdeck engine, and shows the last states it knew."
          >
            <WithCode text="It keeps trying. If `jobdeck serve` has ended, start it again and open the new address." />
          </Notice>
        )}
        <View />
      </main>
      <ClusterDialog />
      <JobDialogs />
      <DeskDialogs />
      <FilePicker />
      <ConfirmDialog />
      <PromptDialog />
    </div>
  );
}
