import { Button } from '@mantine/core';
import { FolderPlus, type LucideIcon, Pencil, Trash2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { plural, someOf } from '../../shared/format/words.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { FolderEntry } from '../../shared/model/files.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { moveDrafts } from '../viewer/drafts-store.ts';
import { NameDialog, type Naming } from './name-dialog.tsx';
import type { Folder } from './open-folder.ts';

/** Also after a failure, as part of the change may have been made. */
const thenList = <Value,>(change: Promise<Value>): Promise<Value> =>
  change.finally(() => void invalidate('listFolder'));

function countOf(entries: FolderEntry[]): string {
  const kinds = Map.groupBy(entries, ({ kind, isLink }) =>
    isLink ? 'link' : kind === 'folder' ? 'folder' : 'file',
  );
  return new Intl.ListFormat('en-GB').format(Array.from(kinds, ([kind, { length }]) => plural(length, kind)));
}

/** Makes a folder, or renames or deletes what is chosen. */
export function EntryActions({
  folder: { cluster, listing },
  chosen,
}: {
  folder: Folder;
  chosen: FolderEntry[];
}): ReactElement {
  const [naming, setNaming] = useState<Naming | null>(null);
  const [isDeleting, setDeleting] = useState(false);
  const inside = (name: string): string => `${listing!.path}/${name}`;
  const makeFolder = (): void =>
    setNaming({
      title: 'New folder',
      confirmLabel: 'Make folder',
      name: '',
      action: (name) => thenList(api.makeFolder({ cluster, path: inside(name) })),
    });
  const rename = ({ name: old, path }: FolderEntry): void =>
    setNaming({
      title: `Rename ${old}`,
      confirmLabel: 'Rename',
      name: old,
      action: async (name) => {
        const renamed = await thenList(api.renameFile({ cluster, path, to: inside(name) }));
        moveDrafts({ cluster, path }, renamed.path);
      },
    });
  const remove = (): void => {
    const hasFolder = chosen.some(({ kind, isLink }) => kind === 'folder' && !isLink);
    confirmFirst({
      title: `Delete ${countOf(chosen)}?`,
      text: `${someOf(chosen.map(({ name }) => name))} in ${listing!.path} on ${clusterLabel(cluster)} will be gone for good.${hasFolder ? ' A folder goes with all that it holds.' : ''}`,
      confirmLabel: `Delete ${countOf(chosen)}`,
      action: () => {
        setDeleting(true);
        return thenList(api.deleteFiles({ cluster, paths: chosen.map(({ path }) => path) }))
          .then(() => chosen.forEach(({ path }) => moveDrafts({ cluster, path }, null)))
          .finally(() => setDeleting(false));
      },
    });
  };
  const button = (label: string, Icon: LucideIcon, onClick: () => void, loading = false): ReactElement => (
    <Button
      size="xs"
      variant="default"
      leftSection={<Icon size={13} aria-hidden />}
      disabled={!listing}
      {...{ onClick, loading }}
    >
      {label}
    </Button>
  );
  return (
    <>
      {chosen.length === 1 && button('Rename…', Pencil, () => rename(chosen[0]!))}
      {chosen.length > 0 && button('Delete…', Trash2, remove, isDeleting)}
      {chosen.length === 0 && button('New folder…', FolderPlus, makeFolder)}
      {naming && <NameDialog {...naming} onClose={() => setNaming(null)} />}
    </>
  );
}
