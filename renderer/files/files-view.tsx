import { Button, NativeSelect } from '@mantine/core';
import { Download, SquareTerminal, Upload } from 'lucide-react';
import {
  type DragEvent,
  type ReactElement,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useState,
} from 'react';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type FolderEntry, isUnderWay, type Transfer } from '../../shared/model/files.ts';
import { clusterOrFirst, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { openTerminal } from '../terminal/terminals-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt } from '../ui/notice.tsx';
import { FileDialog } from '../viewer/file-dialog.tsx';
import { EntryActions } from './entry-actions.tsx';
import { pickPaths } from './file-picker.tsx';
import { showFiles, useFiles } from './files-store.ts';
import { FolderBrowser, useChosen } from './folder-browser.tsx';
import { TransferList } from './transfer-list.tsx';
import { download, changeTransfers, upload, useTransfers } from './transfers.ts';
import { useOpenFolder } from './open-folder.ts';

/** Only the desktop app learns a dropped file's path. */
function DropZone({
  onDrop,
  children,
}: {
  onDrop: (paths: string[]) => void;
  children: ReactNode;
}): ReactElement {
  const [isOver, setOver] = useState(false);
  const hover = (event: DragEvent): void => {
    if (!window.jobdeck || !event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    setOver(true);
  };
  const drop = (event: DragEvent): void => {
    event.preventDefault();
    setOver(false);
    onDrop([...event.dataTransfer.files].flatMap((file) => window.jobdeck?.pathOf(file) || []));
  };
  return (
    <div
      className="drop-zone"
      data-over={isOver || undefined}
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
    >
      {children}
    </div>
  );
}

function TransfersCard({ transfers }: { transfers: Transfer[] }): ReactElement {
  return (
    <div className="card transfers-card">
      <header>
        <h2>Transfers</h2>
        <Button
          size="compact-xs"
          variant="default"
          disabled={transfers.every(isUnderWay)}
          onClick={() => attempt(changeTransfers(api.forgetEndedTransfers({})))}
        >
          Clear ended
        </Button>
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <div className="scrolls" tabIndex={0}>
        <TransferList transfers={transfers} />
      </div>
    </div>
  );
}

function ClusterFiles({ cluster, transfers }: { cluster: string; transfers: Transfer[] }): ReactElement {
  const folder = useOpenFolder(cluster);
  const selection = useChosen(folder);
  const here = folder.isLoading ? undefined : folder.listing?.path;
  const [opened, setOpened] = useState<FolderEntry | null>(null);
  const paths = selection.chosen.map(({ path }) => path);

  const arrivals = transfers
    .filter((transfer) => transfer.cluster === cluster && !isUnderWay(transfer))
    .map(({ createdAt }) => createdAt)
    .join();
  const reload = useEffectEvent(() => here && folder.reload());
  useEffect(() => {
    if (arrivals) reload();
  }, [arrivals]);

  const send = (sources: string[]): void => attempt(upload(cluster, sources, folder.listing!.path));
  const pickSources = (): Promise<string[]> =>
    pickPaths({ cluster: LOCAL_CLUSTER, choose: 'several', title: 'Upload from', confirmLabel: 'Upload' });
  return (
    <DropZone onDrop={(dropped) => folder.listing && send(dropped)}>
      <FolderBrowser folder={folder} choose="several" {...selection} onOpen={setOpened}>
        <span className="muted numeric">
          {paths.length > 0
            ? `${paths.length.toLocaleString()} chosen`
            : window.jobdeck && 'Drop files here to upload them'}
        </span>
        {here && (
          <IconButton
            Icon={SquareTerminal}
            label="Open a terminal here"
            onClick={() => openTerminal(cluster, here)}
          />
        )}
        <EntryActions folder={folder} chosen={selection.chosen} />
        <Button
          size="xs"
          variant="default"
          leftSection={<Download size={13} aria-hidden />}
          disabled={paths.length === 0}
          onClick={() =>
            attempt(download(cluster, paths).then((started) => started && selection.setChosen([])))
          }
        >
          Download…
        </Button>
        <Button
          size="xs"
          leftSection={<Upload size={13} aria-hidden />}
          disabled={!folder.listing}
          onClick={() => void pickSources().then(send)}
        >
          Upload…
        </Button>
      </FolderBrowser>
      {opened && (
        <FileDialog
          cluster={cluster}
          path={opened.path}
          onClose={() => {
            setOpened(null);
            folder.reload();
          }}
          exit={['Download…', () => attempt(download(cluster, [opened.path]))]}
        />
      )}
    </DropZone>
  );
}

export function FilesView(): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const cluster = clusterOrFirst(clusters, useFiles().cluster).name;
  const transfers = useTransfers();
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Files</h1>
          <p className="muted">Copies are verified, and replace nothing until you say so.</p>
        </div>
        <NativeSelect
          size="xs"
          aria-label="Cluster"
          data={clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) }))}
          value={cluster}
          onChange={(event) => showFiles(event.currentTarget.value)}
        />
      </header>
      <ClusterFiles key={cluster} cluster={cluster} transfers={transfers} />
      {transfers.length > 0 && <TransfersCard transfers={transfers} />}
    </div>
  );
}
