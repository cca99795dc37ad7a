// What a job may have written, with its plots as pictures.
import './files.css';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { File, RefreshCw } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { HOW_WRITTEN_ARE_CHOSEN, WRITTEN_DEPTH, type WrittenFiles } from '../../shared/api/file-actions.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { type FolderEntry, sortEntries } from '../../shared/model/files.ts';
import type { Job, JobState } from '../../shared/model/job.ts';
import { engineQuery, failureOf, useRefetchOnChange } from '../engine/queries.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FileDialog } from '../viewer/file-dialog.tsx';
import { isDrawn } from '../viewer/file-kinds.ts';
import { Drawing } from '../viewer/drawing.tsx';
import { showFiles } from './files-store.ts';

/** Pictures are read without being asked for, so only a few small ones. */
const MAX_PLOTS = 12;
/** One row, so that the log stays in view. */
const SUMMARY_PLOTS = 4;
const MAX_PLOT_BYTES = 2 * 1024 * 1024;
const FIRST_LISTED = 30;

/** The folder is searched once, and again only when the state changes or the user asks. */
function useWritten({ id }: Job, task: number | undefined, state: JobState): UseQueryResult<WrittenFiles> {
  const query = useQuery(engineQuery('writtenFiles', { id, task }));
  useRefetchOnChange(query, state);
  return query;
}

function plotsAmong(files: FolderEntry[], most: number): FolderEntry[] {
  const plots = files.filter(({ name, bytes }) => isDrawn(name) && bytes > 0 && bytes <= MAX_PLOT_BYTES);
  return sortEntries(sortEntries(plots, 'modified', true).slice(0, most));
}

interface SectionProps {
  title: string;
  note: string;
  cluster: string;
  plots: FolderEntry[];
  listed?: FolderEntry[];
  lookAgain: () => unknown;
  children?: ReactNode;
}

function Section({
  title,
  note,
  cluster,
  plots,
  listed = [],
  lookAgain,
  children,
}: SectionProps): ReactElement {
  const [opened, setOpened] = useState<FolderEntry | null>(null);
  return (
    <section className="job-files written" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <IconButton Icon={RefreshCw} label="Look again" onClick={lookAgain} />
      </header>
      <p className="muted">{note}</p>
      {plots.length > 0 && (
        <div className="written-plots">
          {plots.map((file) => (
            <button
              key={file.path}
              type="button"
              className="plain-button"
              title={file.name}
              onClick={() => setOpened(file)}
            >
              <Drawing key={`${file.modifiedAt} ${file.bytes}`} cluster={cluster} path={file.path} isSmall />
              <span className="clipped">{file.name}</span>
            </button>
          ))}
        </div>
      )}
      {listed.length > 0 && (
        <ul className="line-list">
          {listed.map((file) => (
            <li key={file.path}>
              <button
                type="button"
                className="plain-button line"
                title={file.path}
                onClick={() => setOpened(file)}
              >
                <File size={15} aria-hidden />
                <span className="clipped">{file.name}</span>
                <span className="numeric muted">{formatBytes(file.bytes)}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
      {children}
      {opened && (
        <FileDialog
          cluster={cluster}
          path={opened.path}
          onClose={() => setOpened(null)}
          exit={['Show in Files', () => showFiles(cluster, opened.path)]}
        />
      )}
    </section>
  );
}

export function WrittenFilesList({ job }: { job: Job }): ReactElement {
  const query = useWritten(job, undefined, job.state);
  const [showsAll, setShowsAll] = useState(false);
  const failure = failureOf(query);
  const { files = [], isComplete = true } = query.data ?? {};
  const plots = plotsAmong(files, MAX_PLOTS);
  const others = files.filter((file) => !plots.includes(file));
  const reach = isComplete
    ? `Hidden files, and those more than ${WRITTEN_DEPTH} folders down, are left out.`
    : 'There are too many to show them all.';
  const found =
    files.length > 0
      ? HOW_WRITTEN_ARE_CHOSEN
      : 'No file in its working folder was last changed while it ran.';
  return (
    <Section
      title="Changed while it ran"
      note={
        failure ? `${failure.message} ${failure.nextStep}` : query.data ? `${found} ${reach}` : 'Looking…'
      }
      cluster={job.cluster}
      plots={plots}
      listed={showsAll ? others : others.slice(0, FIRST_LISTED)}
      lookAgain={() => query.refetch()}
    >
      {!showsAll && others.length > FIRST_LISTED && (
        <button type="button" className="plain-button text-link" onClick={() => setShowsAll(true)}>
          Show {(others.length - FIRST_LISTED).toLocaleString()} more
        </button>
      )}
    </Section>
  );
}

/** Takes no room unless there are any. */
export function WrittenPlots({
  job,
  task,
  state,
}: {
  job: Job;
  task: number | undefined;
  state: JobState;
}): ReactNode {
  const query = useWritten(job, task, state);
  const plots = plotsAmong(query.data?.files ?? [], SUMMARY_PLOTS);
  return (
    plots.length > 0 && (
      <Section
        title="Plots"
        note="The newest that changed while it ran, so it may have written them. Details › Files has the rest."
        cluster={job.cluster}
        plots={plots}
        lookAgain={() => query.refetch()}
      />
    )
  );
}
