import './files.css';
import { TextInput } from '@mantine/core';
import { Eye, EyeOff, FolderOpen, Search } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo, useState } from 'react';
import { MAX_LISTED_ENTRIES } from '../../shared/model/files.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { EntryTable, type ListProps } from './entry-table.tsx';
import { FolderBar } from './folder-bar.tsx';
import type { Folder } from './open-folder.ts';

interface BrowserProps extends ListProps {
  /** Goes below the list. */
  children?: ReactNode;
}

/** What is chosen counts only while its folder is open. */
export function useChosen({ listing }: Folder): Pick<BrowserProps, 'chosen' | 'setChosen'> {
  const [paths, setPaths] = useState(new Set<string>());
  return {
    chosen: useMemo(() => listing?.entries.filter(({ path }) => paths.has(path)) ?? [], [listing, paths]),
    setChosen: (entries) => setPaths(new Set(entries.map(({ path }) => path))),
  };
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
