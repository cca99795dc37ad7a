import { Button, Group } from '@mantine/core';
import { Download, FolderOpen } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { CODE_TRANSFER_ENDING } from '../../shared/model/code.ts';
import { isUnderWay, lastName, nameInFolder, UPLOADING_REASON } from '../../shared/model/files.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { type JobRequest, randomKey } from '../../shared/model/request.ts';
import { api } from '../engine/engine-store.ts';
import { attempt } from '../ui/notice.tsx';
import { showFiles } from './files-store.ts';
import { TransferList } from './transfer-list.tsx';
import { chooseReceiver, changeTransfers, useTransfers } from './transfers.ts';
import { WrittenFilesList } from './written-files.tsx';

function Paths({
  title,
  paths,
  children,
}: {
  title: string;
  paths: string[];
  children: ReactNode;
}): ReactNode {
  return (
    paths.length > 0 && (
      <section className="job-files" aria-label={title}>
        <h3>{title}</h3>
        <p>
          {paths.map((path, at) => (
            <code key={at}>{path}</code>
          ))}
        </p>
        {children}
      </section>
    )
  );
}

async function fetchOutputs({ id }: Job, start: string | undefined): Promise<void> {
  const folder = await chooseReceiver('Fetch outputs to', start);
  if (folder) await changeTransfers(api.fetchOutputs({ key: randomKey(), id, folder }));
}

/** `request` is null for a job submitted outside Jobdeck. */
export function JobFilesView({ job, request }: { job: Job; request: JobRequest | null }): ReactElement {
  const transfers = useTransfers().filter((transfer) => transfer.job === job.id);
  const { code = [], uploads = [] } = Object.groupBy(
    transfers.filter(({ direction }) => direction === 'upload'),
    ({ id }) => (id.endsWith(CODE_TRANSFER_ENDING) ? 'code' : 'uploads'),
  );
  const fetches = transfers.filter(({ direction }) => direction === 'download');
  const { inputs = [], fetchTo } = request?.files ?? {};
  const outputs = request?.outputs ?? [];
  const { workdir, cluster } = job;
  const hasStarted = job.startedAt !== null;
  return (
    <>
      <Group gap={6}>
        {workdir && (
          <Button
            size="xs"
            variant="default"
            leftSection={<FolderOpen size={13} aria-hidden />}
            onClick={() => showFiles(cluster, workdir)}
          >
            Browse working folder
          </Button>
        )}
        {outputs.length > 0 && (
          <Button
            size="xs"
            variant="default"
            leftSection={<Download size={13} aria-hidden />}
            disabled={(job.startedAt === null && job.state !== 'succeeded') || fetches.some(isUnderWay)}
            onClick={() => attempt(fetchOutputs(job, fetchTo))}
          >
            Fetch outputs…
          </Button>
        )}
      </Group>
      <Paths title="Code" paths={request?.code && code.some(isUnderWay) ? [request.code.folder] : []}>
        <TransferList transfers={code} />
      </Paths>
      <Paths
        title="Inputs"
        paths={inputs.map((item) => (item.contents ? `${lastName(item.from)}/*` : nameInFolder(item)))}
      >
        {uploads.length === 0 && job.reason !== UPLOADING_REASON && job.schedulerId && (
          <p className="muted">Uploaded to {workdir}.</p>
        )}
        <TransferList transfers={uploads} />
      </Paths>
      <Paths title="Outputs" paths={outputs}>
        {fetchTo && fetches.length === 0 && (
          <p className="muted">
            {isFinal(job.state)
              ? `Their folder on this computer is ${fetchTo}.`
              : `They will be fetched to ${fetchTo} when it ends.`}
          </p>
        )}
        <TransferList transfers={fetches} />
      </Paths>
      {hasStarted && <WrittenFilesList job={job} />}
      {inputs.length + outputs.length === 0 && (job.partOf !== null || !hasStarted) && (
        <p className="muted">
          {job.partOf
            ? `Its outputs are listed with the step ${job.partOf.step}, on the page of run ${job.partOf.run}.`
            : 'It declares no inputs or outputs.'}
        </p>
      )}
    </>
  );
}
