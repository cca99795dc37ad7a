import './palette.css';
import '@mantine/spotlight/styles.css';
import { Kbd, useMantineColorScheme } from '@mantine/core';
import { Spotlight } from '@mantine/spotlight';
import { FolderOpen, Layers, type LucideIcon, Monitor, Moon, Search, Settings, Sun } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { COMMANDS } from '../../shared/api/commands.ts';
import { hasTaskId } from '../../shared/model/job-search.ts';
import { isFinal, type Job, shownSchedulerId } from '../../shared/model/job.ts';
import { openClusterDialog, useClusters } from '../clusters/clusters-store.ts';
import { showFiles } from '../files/files-store.ts';
import { JobStateBadge } from '../jobs/job-status.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { showJobs } from '../navigation/navigation-store.ts';
import { attempt } from '../ui/notice.tsx';
import { ACTIONS, runCommand, showTask } from './commands.ts';
import { keysText } from '../ui/keys.ts';

const MAX_JOBS = 8;

interface PaletteItem {
  label: string;
  Icon: LucideIcon;
  keys?: string;
  run: () => void;
}

function matcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** One named by its id comes first, then live ones, then the newest. */
function jobsFor(query: string): Job[] {
  const matches = matcher(query);
  const rank = (job: Job): number =>
    [job.id, ...job.schedulerIds].includes(query) || hasTaskId(job, query) ? 0 : isFinal(job.state) ? 2 : 1;
  return [...useJobs.getState().jobs.values()]
    .filter(
      (job) => rank(job) === 0 || matches([job.name, job.id, job.cluster, ...job.schedulerIds].join(' ')),
    )
    .toSorted((a, b) => rank(a) - rank(b) || (b.submittedAt ?? '').localeCompare(a.submittedAt ?? ''))
    .slice(0, MAX_JOBS);
}

function usePaletteItems(): PaletteItem[] {
  const clusters = useClusters((state) => state.clusters);
  const { setColorScheme } = useMantineColorScheme();
  return [
    ...COMMANDS.filter(({ name }) => name !== 'palette').map(({ name, label, keys }) => ({
      label,
      keys,
      Icon: ACTIONS[name][0],
      run: ACTIONS[name][1],
    })),
    ...clusters.flatMap((cluster) => {
      const place = clusterLabel(cluster.name);
      return [
        { label: `Jobs on ${place}`, Icon: Layers, run: () => showJobs(cluster.name) },
        { label: `Files on ${place}`, Icon: FolderOpen, run: () => showFiles(cluster.name) },
        { label: `Settings of ${place}`, Icon: Settings, run: () => openClusterDialog(cluster) },
      ];
    }),
    { label: 'Light appearance', Icon: Sun, run: () => setColorScheme('light') },
    { label: 'Dark appearance', Icon: Moon, run: () => setColorScheme('dark') },
    { label: 'Appearance as the system', Icon: Monitor, run: () => setColorScheme('auto') },
  ];
}

function Results({ query }: { query: string }): ReactNode {
  const matches = matcher(query);
  const entries = usePaletteItems().filter(({ label }) => matches(label));
  const jobs = query ? jobsFor(query) : [];
  if (entries.length + jobs.length === 0)
    return <Spotlight.Empty>No command or job matches.</Spotlight.Empty>;
  return (
    <Spotlight.ActionsList className="palette-list">
      {entries.map(({ label, Icon, keys, run }) => (
        <Spotlight.Action key={label} onClick={run}>
          <Icon size={16} aria-hidden />
          <span className="clipped palette-label">{label}</span>
          {keys && <Kbd size="xs">{keysText(keys)}</Kbd>}
        </Spotlight.Action>
      ))}
      {jobs.map((job) => (
        <Spotlight.Action
          key={job.id}
          onClick={() =>
            hasTaskId(job, query) ? attempt(showTask(job, query)) : runCommand({ jobId: job.id })
          }
        >
          <Layers size={16} aria-hidden />
          <span className="clipped palette-label">
            {job.name}{' '}
            <span className="muted numeric">
              {[job.id, clusterLabel(job.cluster), hasTaskId(job, query) ? query : shownSchedulerId(job)]
                .filter(Boolean)
                .join(' · ')}
            </span>
          </span>
          <JobStateBadge job={job} />
        </Spotlight.Action>
      ))}
    </Spotlight.ActionsList>
  );
}

export function Palette(): ReactElement {
  const [query, setQuery] = useState('');
  return (
    <Spotlight.Root
      query={query}
      onQueryChange={setQuery}
      shortcut={null}
      scrollable
      maxHeight={400}
      title="Search and commands"
      className="palette"
      centered={false}
      overlayProps={{ backgroundOpacity: 0.45 }}
    >
      <Spotlight.Search
        size="md"
        aria-label="Command or job"
        placeholder="Type a command, or a job’s name or id"
        leftSection={<Search size={17} aria-hidden />}
      />
      <Results query={query.trim()} />
    </Spotlight.Root>
  );
}
