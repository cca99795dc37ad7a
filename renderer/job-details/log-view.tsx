import '../logs/log-view.css';
import { Button, SegmentedControl } from '@mantine/core';
import { Download, FileText, FolderOpen, Search } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Job } from '../../shared/model/job.ts';
import { type LogPart, type LogSource, WRITTEN_LATER } from '../../shared/api/logs.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from '../files/file-picker.tsx';
import { TransferList } from '../files/transfer-list.tsx';
import { download, useTransfers } from '../files/transfers.ts';
import { LogSearchBar } from '../logs/log-search.tsx';
import { LogText } from '../logs/log-text.tsx';
import { useLog } from '../logs/use-log.ts';
import { useSearchBar } from '../logs/use-search-bar.ts';
import { CopyIconButton, IconButton } from '../ui/icon-button.tsx';
import { attempt, FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';

const STREAMS: { value: LogSource['stream']; label: string }[] = [
  { value: 'stdout', label: 'Output' },
  { value: 'stderr', label: 'Errors' },
];

const ORIGINS: Record<LogPart['origin'], string | null> = {
  file: null,
  kept: 'The log has gone or was written over. This is Jobdeck’s copy of its end.',
  scheduler: 'The log is still on the node, so the scheduler is asked for it every 20 seconds.',
  later: WRITTEN_LATER,
};

function Downloading({ id }: { id: string }): ReactElement {
  return <TransferList transfers={useTransfers().filter((transfer) => transfer.id === id)} />;
}

interface LogViewProps {
  job: Job;
  task: number | undefined;
  attempt?: number;
  hasSeparateStderr: boolean;
}

export function LogView({
  job,
  task,
  attempt: attemptNumber,
  hasSeparateStderr,
}: LogViewProps): ReactElement {
  const [stream, setStream] = useState<LogSource['stream']>('stdout');
  const source = { id: job.id, task, attempt: attemptNumber, stream };
  const [timesChosen, setTimesChosen] = useState(0);
  const [state, log] = useLog(source, job.state, timesChosen);
  const [transfer, setTransfer] = useState<string>();
  const { part, failure, wasRewritten } = state;
  const file = part?.notice === null ? part : null;
  const { sought, setSought, openSearch, closeSearch } = useSearchBar(file !== null);
  const switchStream = (chosen: LogSource['stream']): void => {
    setStream(chosen);
    // A search belongs to one file.
    setSought(null);
  };
  const save = async (path: string): Promise<void> =>
    setTransfer((await download(job.cluster, [path]))?.id ?? transfer);
  const chooseLog = async (): Promise<void> => {
    const [path] = await pickPaths({
      cluster: job.cluster,
      choose: 'file',
      title: 'Choose the log',
      start: job.workdir ?? undefined,
    });
    if (!path) return;
    await api.setLog({ id: job.id, path });
    setStream('stdout');
    setTimesChosen(timesChosen + 1);
  };
  // One file cannot stand for the logs of an array's tasks.
  const canChoose = job.origin === 'outside' && job.startedAt !== null && !job.taskCounts && !attemptNumber;
  const remark =
    file && (ORIGINS[file.origin] ?? (wasRewritten && 'The file was cut short or written anew.'));
  return (
    <div className="log-view">
      {file && sought !== null && (
        <LogSearchBar
          key={file.path}
          search={(query) => api.searchLog({ ...source, ...query })}
          what="log"
          onSought={setSought}
          onChosen={(offset) => void log.showAround(offset, 'center')}
          onClose={closeSearch}
        />
      )}
      {failure && <FailureNotice failure={failure} />}
      {remark && <Notice tone="active">{remark}</Notice>}
      {file && file.size > 0 ? (
        <LogText state={state} log={log} sought={sought ?? ''} />
      ) : (
        <Placeholder
          Icon={part || failure ? FileText : undefined}
          text={
            file
              ? file.ended
                ? 'It printed nothing.'
                : failure
                  ? 'It had printed nothing when it was last read.'
                  : 'It has printed nothing yet.'
              : (part?.notice ?? undefined)
          }
        >
          {canChoose && part?.notice && (
            <Button size="xs" variant="default" onClick={() => attempt(chooseLog())}>
              Choose the log…
            </Button>
          )}
        </Placeholder>
      )}
      {transfer && <Downloading id={transfer} />}
      {(file ?? hasSeparateStderr) && (
        <footer>
          {hasSeparateStderr && (
            <SegmentedControl
              size="xs"
              aria-label="Stream"
              data={STREAMS}
              value={stream}
              onChange={switchStream}
            />
          )}
          {file && (
            <>
              {!file.ended && !failure && <span className="log-live">Live</span>}
              <span className="log-path clipped muted" title={file.path!}>
                <bdi>{file.path}</bdi>
              </span>
              <span className="muted numeric">{formatBytes(file.size)}</span>
              <span className="log-buttons">
                <CopyIconButton text={file.path!} what="path" />
                {canChoose && (
                  <IconButton
                    Icon={FolderOpen}
                    label="Choose another log"
                    onClick={() => attempt(chooseLog())}
                  />
                )}
                <IconButton Icon={Search} label="Search the log" onClick={openSearch} />
                {file.origin !== 'scheduler' && (
                  <IconButton
                    Icon={Download}
                    label="Download the log"
                    onClick={() => attempt(save(file.path!))}
                  />
                )}
              </span>
            </>
          )}
        </footer>
      )}
    </div>
  );
}
