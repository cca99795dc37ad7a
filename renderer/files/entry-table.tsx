import { Checkbox } from '@mantine/core';
import { File, FileQuestion, Folder as FolderIcon, Link2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { formatBytes } from '../../shared/format/size.ts';
import { type EntrySort, type FolderEntry, sortEntries } from '../../shared/model/files.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { SortHeading } from '../ui/sort-heading.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { FolderSizeCell, useFolderSizes } from './folder-sizes.tsx';
import type { Folder } from './open-folder.ts';

/** One file, the open folder itself, or any number of files and folders. */
export type Choice = 'file' | 'folder' | 'several';

export interface ListProps {
  folder: Folder;
  choose: Choice;
  chosen: FolderEntry[];
  setChosen: (entries: FolderEntry[]) => void;
  onDoubleClick?: (file: FolderEntry) => void;
  /** With it, a click opens a file instead of choosing it, and folders can be measured. */
  onOpen?: (file: FolderEntry) => void;
}

const ICONS = { folder: FolderIcon, file: File, other: FileQuestion };

/** It holds from one folder to the next. */
const useSort = create<{ column: EntrySort; descending: boolean }>(() => ({
  column: 'name',
  descending: false,
}));

function shortDate(instant: string): string {
  const date = new Date(instant);
  return date.getFullYear() === new Date().getFullYear()
    ? shortTime(instant)
    : date.toLocaleDateString(undefined, { dateStyle: 'medium' });
}

export function EntryTable(props: ListProps & { entries: FolderEntry[] }): ReactElement {
  const { folder, entries, choose, chosen, setChosen, onDoubleClick, onOpen } = props;
  const sort = useSort();
  const [sizes, measure] = useFolderSizes(folder);
  // Sorted as copies that hold the folders' sizes, but what is chosen is known by the entries themselves.
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const rows = sortEntries(
    entries.map((entry) => ({ ...entry, bytes: sizes.get(entry.path)?.bytes ?? entry.bytes })),
    sort.column,
    sort.descending,
  ).map(({ path }) => byPath.get(path)!);
  const heading = (column: EntrySort, title: string, width?: number): ReactElement => (
    <SortHeading
      {...{ column, title, width, sort }}
      isNumber={column === 'size'}
      // The largest and the newest are what one looks for.
      onSort={() =>
        useSort.setState({
          column,
          descending: column === sort.column ? !sort.descending : column !== 'name',
        })
      }
    />
  );
  const marked = new Set(chosen);
  const toggle = (entry: FolderEntry): void =>
    setChosen(marked.has(entry) ? chosen.filter((other) => other !== entry) : [...chosen, entry]);
  const isAll = entries.every((entry) => marked.has(entry));
  const header = (
    <>
      {choose === 'several' && (
        <th className="entry-tick">
          <Checkbox
            size="xs"
            aria-label="Choose all"
            checked={isAll}
            indeterminate={!isAll && chosen.length > 0}
            onChange={() => setChosen(isAll ? [] : entries)}
          />
        </th>
      )}
      {heading('name', 'Name')}
      {heading('size', 'Size', 110)}
      {heading('modified', 'Modified', 132)}
    </>
  );
  const renderRow = (entry: FolderEntry): ReactElement => {
    const { name, path, kind } = entry;
    const Icon = ICONS[kind];
    const isInert = kind !== 'folder' && (choose === 'folder' || kind === 'other');
    const activate = (): void => {
      if (kind === 'folder') folder.open(path);
      else if (onOpen && kind === 'file') onOpen(entry);
      else if (choose === 'several') toggle(entry);
      else if (!isInert) setChosen([entry]);
    };
    return (
      <tr
        key={path}
        data-open={marked.has(entry) || undefined}
        data-inert={isInert || undefined}
        // The second click of a double click would land in the folder that the first has opened.
        onClick={(event) => event.detail < 2 && activate()}
        onDoubleClick={() => marked.has(entry) && kind === 'file' && onDoubleClick?.(entry)}
      >
        {choose === 'several' && (
          <td className="entry-tick" onClick={(event) => event.stopPropagation()}>
            <Checkbox
              size="xs"
              aria-label={`Choose ${name}`}
              checked={marked.has(entry)}
              onChange={() => toggle(entry)}
            />
          </td>
        )}
        <td>
          <button
            type="button"
            className="plain-button entry-name"
            data-kind={kind}
            title={name}
            disabled={isInert}
          >
            <Icon size={16} aria-hidden />
            <span className="clipped">{name}</span>
            {entry.isLink && <Link2 size={13} aria-label="link" />}
          </button>
        </td>
        <td className="right numeric muted">
          {kind === 'file' ? (
            formatBytes(entry.bytes)
          ) : kind === 'folder' && onOpen ? (
            <FolderSizeCell name={name} size={sizes.get(path)} measure={() => measure(path)} />
          ) : (
            '–'
          )}
        </td>
        <td className="numeric muted" title={fullTime(entry.modifiedAt)}>
          {shortDate(entry.modifiedAt)}
        </td>
      </tr>
    );
  };
  return (
    <VirtualTable
      label="Files"
      header={header}
      rows={rows}
      scrollKey={`${sort.column} ${sort.descending}`}
      renderRow={renderRow}
    />
  );
}
