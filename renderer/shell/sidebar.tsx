import {
  Button,
  type MantineColorScheme,
  SegmentedControl,
  useMantineColorScheme,
  VisuallyHidden,
} from '@mantine/core';
import {
  Activity,
  Archive,
  ChartColumn,
  FolderOpen,
  Gauge,
  Laptop,
  Layers,
  type LucideIcon,
  Monitor,
  MonitorPlay,
  Moon,
  Plus,
  Server,
  Sun,
  TriangleAlert,
  Workflow,
} from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { openClusterDialog, useClusters } from '../clusters/clusters-store.ts';
import { AppButtons } from './app-buttons.tsx';
import { revealJob, useRecentJobs } from '../jobs/jobs-store.ts';
import { useTimeLeft } from '../jobs/walltime.tsx';
import { runCommand } from '../palette/commands.ts';
import { UpdateNotice } from '../settings/update-notice.tsx';
import { startNewJob } from '../submit/draft-store.ts';
import { showJobs, showView, useNavigation, type View } from '../navigation/navigation-store.ts';

const SCHEMES: [MantineColorScheme, string, LucideIcon][] = [
  ['light', 'Light', Sun],
  ['auto', 'As the system', Monitor],
  ['dark', 'Dark', Moon],
];

interface ItemProps {
  Icon: LucideIcon;
  label: string;
  isCurrent?: boolean;
  onClick: () => void;
  children?: ReactNode;
}

function Item({ Icon, label, isCurrent = false, onClick, children }: ItemProps): ReactElement {
  return (
    <button
      type="button"
      className="plain-button nav-item"
      aria-current={isCurrent ? 'page' : undefined}
      onClick={onClick}
    >
      <Icon size={16} aria-hidden />
      <span className="clipped">{label}</span>
      {children}
    </button>
  );
}

function ViewItem({ view, ...item }: Pick<ItemProps, 'Icon' | 'label'> & { view: View }): ReactElement {
  const isCurrent = useNavigation((state) => state.view === view);
  return <Item {...item} isCurrent={isCurrent} onClick={() => showView(view)} />;
}

function SessionItem({ job }: { job: Job }): ReactElement {
  const left = useTimeLeft(job);
  const progress = job.state === 'running' ? 'starting' : 'waiting';
  return (
    <Item Icon={MonitorPlay} label={job.name} onClick={() => revealJob(job)}>
      <span className="nav-count numeric">
        {job.session?.isReady ? (left ?? 'ready') : progress}
        {job.session?.isReady && left && <VisuallyHidden> left</VisuallyHidden>}
      </span>
    </Item>
  );
}

function LiveCount({ count }: { count: number }): ReactNode {
  return (
    count > 0 && (
      <span className="nav-count numeric">
        {count.toLocaleString()}
        <VisuallyHidden> live</VisuallyHidden>
      </span>
    )
  );
}

function Trouble({ cluster }: { cluster: Cluster }): ReactNode {
  return cluster.error && <TriangleAlert size={14} className="nav-trouble" aria-label="stale" />;
}

function SchemeSwitch(): ReactElement {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const choices = SCHEMES.map(([value, label, Icon]) => ({
    value,
    label: (
      <span title={label}>
        <Icon size={14} aria-hidden />
        <VisuallyHidden>{label}</VisuallyHidden>
      </span>
    ),
  }));
  return (
    <SegmentedControl
      className="scheme-switch"
      size="xs"
      aria-label="Appearance"
      data={choices}
      value={colorScheme}
      onChange={setColorScheme}
    />
  );
}

export function Sidebar(): ReactElement {
  const { view, cluster: chosen } = useNavigation();
  const clusters = useClusters((state) => state.clusters);
  const jobs = useRecentJobs();
  const live = useMemo(() => jobs.filter(({ state }) => !isFinal(state)), [jobs]);
  const sessions = live.filter(({ session }) => session);
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand">
        <img src="./icon.svg" alt="" width={28} height={28} />
        Jobdeck
      </div>
      <div className="new-buttons">
        <Button leftSection={<Plus size={16} aria-hidden />} onClick={() => startNewJob(chosen)}>
          New job
        </Button>
        <Button
          variant="default"
          leftSection={<MonitorPlay size={16} aria-hidden />}
          onClick={() => runCommand({ command: 'new-session' })}
        >
          New session
        </Button>
      </div>
      <div className="scrolls">
        <ViewItem view="overview" Icon={Gauge} label="Overview" />
        <Item
          Icon={Layers}
          label="All jobs"
          isCurrent={view === 'jobs' && chosen === null}
          onClick={() => showJobs(null)}
        >
          <LiveCount count={live.length} />
        </Item>
        <ViewItem view="workflows" Icon={Workflow} label="Workflows" />
        <ViewItem view="history" Icon={Archive} label="History" />
        <ViewItem view="charts" Icon={ChartColumn} label="Charts" />
        <ViewItem view="files" Icon={FolderOpen} label="Files" />
        <ViewItem view="activity" Icon={Activity} label="Activity" />
        {sessions.length > 0 && <p className="nav-heading">Sessions</p>}
        {sessions.map((job) => (
          <SessionItem key={job.id} job={job} />
        ))}
        <p className="nav-heading">Clusters</p>
        {clusters.map((cluster) => (
          <Item
            key={cluster.name}
            Icon={cluster.settings.connection.kind === 'local' ? Laptop : Server}
            label={clusterLabel(cluster.name)}
            isCurrent={(view === 'jobs' || view === 'cluster') && chosen === cluster.name}
            onClick={() => showJobs(cluster.name)}
          >
            <Trouble cluster={cluster} />
            <LiveCount count={live.filter((job) => job.cluster === cluster.name).length} />
          </Item>
        ))}
        <Item Icon={Plus} label="Add cluster" onClick={() => openClusterDialog(null)} />
      </div>
      <UpdateNotice />
      <AppButtons />
      <SchemeSwitch />
    </nav>
  );
}
