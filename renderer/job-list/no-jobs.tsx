import { Button, Group } from '@mantine/core';
import { CloudOff, Inbox, Play, Plus } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { openClusterDialog } from '../clusters/clusters-store.ts';
import { startNewJob } from '../submit/draft-store.ts';
import { runExample } from '../submit/example.ts';
import { attempt } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';

function Welcome(): ReactElement {
  const [isStarting, setStarting] = useState(false);
  const start = (): void => {
    setStarting(true);
    attempt(runExample().finally(() => setStarting(false)));
  };
  return (
    <div className="placeholder">
      <img src="./icon.svg" alt="" width={72} height={72} />
      <h2 className="welcome-title">Your batch jobs, in one place</h2>
      <p>
        Try a short job on this computer, or add a cluster to see the jobs you already have there. An SSH
        login is all it takes.
      </p>
      <Group gap="xs" mt="sm">
        <Button leftSection={<Play size={15} aria-hidden />} loading={isStarting} onClick={start}>
          Run an example job
        </Button>
        <Button
          variant="default"
          leftSection={<Plus size={15} aria-hidden />}
          onClick={() => openClusterDialog(null)}
        >
          Add a cluster
        </Button>
      </Group>
    </div>
  );
}

/** `cluster` is undefined when all clusters are shown. */
export function NoJobs({ cluster }: { cluster: Cluster | undefined }): ReactElement {
  if (!cluster || cluster.name === LOCAL_CLUSTER) return <Welcome />;
  const label = clusterLabel(cluster.name);
  // An unanswered question is not an empty queue.
  if (cluster.error)
    return (
      <Placeholder
        Icon={CloudOff}
        title="No jobs known"
        text={`${label} is not answering, so there may be jobs that Jobdeck has not seen.`}
      />
    );
  if (cluster.stale) return <Placeholder text={`Asking ${label} for your jobs…`} />;
  return (
    <Placeholder
      Icon={Inbox}
      title={`No jobs on ${label}`}
      text="Nothing of yours is in the queue or ended in the last day. Jobs that you submit from a terminal appear here too."
    >
      <Button mt="sm" onClick={() => startNewJob(cluster.name)}>
        Submit a job
      </Button>
    </Placeholder>
  );
}
