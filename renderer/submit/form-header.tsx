import { Button, Menu } from '@mantine/core';
import { FolderOpen, Laptop, LayoutTemplate, Server } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { type Cluster, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { inForm, useDraft } from './draft-store.ts';
import { DraftsMenu } from './drafts-menu.tsx';
import { pickScript } from './opening.ts';
import { TemplatesDialog } from './templates-dialog.tsx';

const STATUS = {
  untouched: 'Write a script, or drop one here.',
  pending: 'Saving the draft…',
  saved: 'Draft saved',
  failed: 'The draft could not be saved. It is tried again with the next change.',
};

function OpenScript({ cluster }: { cluster: Cluster }): ReactElement {
  const pick = (place: string) => (): void => void inForm(() => pickScript(place));
  const isLocal = cluster.settings.connection.kind === 'local';
  const button = (
    <Button
      size="xs"
      variant="default"
      leftSection={<FolderOpen size={14} aria-hidden />}
      onClick={isLocal ? pick(LOCAL_CLUSTER) : undefined}
    >
      Open script…
    </Button>
  );
  if (isLocal) return button;
  return (
    <Menu position="bottom-end" shadow="md" withInitialFocusPlaceholder={false}>
      <Menu.Target>{button}</Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<Laptop size={14} aria-hidden />} onClick={pick(LOCAL_CLUSTER)}>
          On this computer
        </Menu.Item>
        <Menu.Item leftSection={<Server size={14} aria-hidden />} onClick={pick(cluster.name)}>
          On {cluster.name}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function FormHeader({ cluster }: { cluster: Cluster }): ReactElement {
  const saving = useDraft((state) => state.saving);
  const origin = useDraft(({ draft }) => draft.fileName ?? (draft.template && `${draft.template} template`));
  const [showsTemplates, setShowsTemplates] = useState(false);
  const status = saving === 'untouched' && origin ? null : STATUS[saving];
  return (
    <header className="view-header">
      <div>
        <h1>New job</h1>
        <p className="muted clipped">{[origin, status].filter(Boolean).join(' · ')}</p>
      </div>
      <DraftsMenu />
      <Button
        size="xs"
        variant="default"
        leftSection={<LayoutTemplate size={14} aria-hidden />}
        onClick={() => setShowsTemplates(true)}
      >
        Templates
      </Button>
      <OpenScript cluster={cluster} />
      {showsTemplates && (
        <TemplatesDialog scheduler={cluster.scheduler} onClose={() => setShowsTemplates(false)} />
      )}
    </header>
  );
}
