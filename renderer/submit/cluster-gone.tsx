import { Button, Group } from '@mantine/core';
import { ServerOff } from 'lucide-react';
import type { ReactElement } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { chooseCluster, useDraft } from './draft-store.ts';
import { titleOf } from './draft.ts';
import { DraftsMenu } from './drafts-menu.tsx';

/** Stands in for the form until the user has said where the draft is to run instead. */
export function ClusterGone(): ReactElement {
  const draft = useDraft((state) => state.draft);
  const isUntouched = useDraft(({ saving }) => saving === 'untouched');
  const clusters = useClusters((state) => state.clusters);
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>New job</h1>
          <p className="muted clipped">{isUntouched ? 'Nothing has been typed yet.' : titleOf(draft)}</p>
        </div>
        <DraftsMenu />
      </header>
      <Placeholder
        Icon={ServerOff}
        title={`This draft is for ${draft.cluster}, which has been removed`}
        text="Choose where to run it. Everything that you typed is kept."
      >
        <Group gap="xs" justify="center">
          {clusters.map(({ name }) => (
            <Button key={name} variant="default" onClick={() => chooseCluster(name)}>
              {clusterLabel(name)}
            </Button>
          ))}
        </Group>
      </Placeholder>
    </div>
  );
}
