import './files.css';
import { Checkbox, TextInput } from '@mantine/core';
import {
  Eye,
  EyeOff,
  File,
  FileQuestion,
  Folder as FolderIcon,
  FolderOpen,
  Link2,
  Search,
} from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo, useState } from 'react';
import { type FolderEntry, MAX_LISTED_ENTRIES } from '../../shared/model/files.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { FolderBar } from './folder-bar.tsx';
import type { Folder } from './open-folder.ts';

/** One file, the open folder itself, or any number of files and folders. */
export type Choice = 'file' | 'folder' | 'several';

interface BrowserProps {
  folder: Folder;
  choose: Choice;
  chosen: FolderEntry[];
  setChosen: (entries: FolderEntry[]) => void;
  onDoubleClick?: (file: FolderEntry) => void;
  /** Goes below the list. */
  children?: ReactNode;
}

const ICONS = { folder: FolderIcon, file: File, other: FileQuestion };

/** What is chosen counts only while its folder is open. */
export function useChosen({ listing }: Folder): Pick<BrowserProps, 'chosen' | 'setChosen'> {
  const [paths, setPaths] = useState(new Set<string>());
  return {
    chosen: useMemo(() => listing?.entries.filter(({ path }) => paths.has(path)) ?? [], [listing, paths]),
    setChosen: (entries) => setPaths(new Set(entries.map(({ path }) => path))),
  };
}

function shortDate(instant: string): string {
  const date = new Date(instant);
  return date.getFullYear() === new Date().getFullYear()
    ? shortTime(instant)
    : date.toLocaleDateString(undefined, { dateStyle: 'medium' });
}

function EntryTable(props: BrowserProps & { entries: FolderEntry[] }): ReactElement {
  const { folder, entries, choose, chosen, setChosen, onDoubleClick } = props;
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
      <th>Name</th>
      <th style={{ width: 96 }} className="right">
        Size
      </th>
      <th style={{ width: 132 }}>Modified</th>
    </>
  );
  const renderRow = (entry: FolderEntry): ReactElement => {
    const { name, path, kind } = entry;
    const Icon = ICONS[kind];
    const isInert = kind !== 'folder' && (choose === 'folder' || kind === 'other');
    const activate = (): void => {
      if (kind === 'folder') folder.open(path);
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
        <td className="right numeric muted">{kind === 'file' ? formatBytes(entry.bytes) : '–'}</td>
        <td className="numeric muted" title={fullTime(entry.modifiedAt)}>
          {shortDate(entry.modifiedAt)}
        </td>
      </tr>
    );
  };
  return <VirtualTable label="Files" header={header} rows={entries} renderRow={renderRow} />;
}

export function FolderBrowser(props: BrowserProps): ReactElement {
  const { listing, failure, isLoading } = props.folder;
  const [showsHidden, setShowsHidden] = useState(false);
  const [typed, setTyped] = useState({ path: listing?.path, text: '' });
  const filter = typed.path === listing?.path ? typed.text : '';
  const entries = (listing?.entries ?? []).filter(
    ({ name }) =>
      (showsHidden || filter.startsWith('.') || !name.startsWith('.')) &&
      name.toLowerCase().includes(filter.toLowerCase()),
  );
  const whyEmpty = filter
    ? 'No name here matches.'
    : `This folder ${listing?.entries.length ? 'holds only hidden files' : 'is empty'}.`;
  return (
    <div className="card folder-browser">
      <div className="folder-bar">
        <FolderBar folder={props.folder} />
        <IconButton
          Icon={showsHidden ? Eye : EyeOff}
          label={showsHidden ? 'Hide hidden files' : 'Show hidden files'}
          onClick={() => setShowsHidden(!showsHidden)}
        />
        <TextInput
          size="xs"
          w={140}
          ml={4}
          aria-label="Filter by name"
          placeholder="Filter"
          data-autofocus
          leftSection={<Search size={13} aria-hidden />}
          value={filter}
          onChange={(event) => setTyped({ path: listing?.path, text: event.currentTarget.value })}
        />
      </div>
      {failure && <FailureNotice failure={failure} />}
      {listing && listing.omitted > 0 && (
        <Notice tone="warn">
          Only {MAX_LISTED_ENTRIES.toLocaleString()} entries are shown, and {listing.omitted.toLocaleString()}{' '}
          are not.
        </Notice>
      )}
      {entries.length > 0 ? (
        <EntryTable key={listing?.path} {...props} entries={entries} />
      ) : (
        <Placeholder
          Icon={listing || !isLoading ? FolderOpen : undefined}
          text={listing ? whyEmpty : undefined}
        />
      )}
      {props.children && <footer>{props.children}</footer>}
    </div>
  );
}
