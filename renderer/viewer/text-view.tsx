// Any file as text, in the window that shows logs.
import '../logs/log-view.css';
import { Button, Switch } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { FileQuestion, FileText, Search } from 'lucide-react';
import { type ReactElement, useId, useState } from 'react';
import { useStore } from 'zustand';
import { formatBytes } from '../../shared/format/size.ts';
import { api } from '../engine/engine-store.ts';
import { LogSearchBar } from '../logs/log-search.tsx';
import { LogText } from '../logs/log-text.tsx';
import { LogWindow } from '../logs/log-window.ts';
import { pauseAfter } from '../logs/use-log.ts';
import { useSearchBar } from '../logs/use-search-bar.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { type FilePlace, isLog } from './file-kinds.ts';

export function TextView(file: FilePlace): ReactElement {
  const [log] = useState(() => new LogWindow((range) => api.readFile({ ...file, ...range })));
  const state = useStore(log.store);
  const { part, failure, wasRewritten } = state;
  const [isFollowing, setFollowing] = useState(isLog(file.path));
  const [showsBytes, setShowsBytes] = useState(isFollowing);
  const isThere = part?.notice === null;
  useQuery({
    queryKey: ['followFile', useId(), isFollowing],
    queryFn: async () => {
      if (isFollowing) await log.poll();
      else if (!log.state.part) await log.showAround(0, 'start');
      return isFollowing || !log.state.part ? pauseAfter(log.state) : null;
    },
    refetchInterval: ({ state: { data } }) => data ?? false,
  });
  const { sought, setSought, openSearch, closeSearch } = useSearchBar(isThere);
  const follow = (isOn: boolean): void => {
    setFollowing(isOn);
    setShowsBytes(true);
    if (isOn) void log.showEnd();
  };

  const content = (): ReactElement => {
    if (!isThere || part.size === 0)
      return (
        <Placeholder
          Icon={part || failure ? FileText : undefined}
          text={isThere ? 'It is empty.' : (part?.notice ?? undefined)}
        />
      );
    if (!showsBytes && part.start === 0 && atob(part.base64).includes('\0'))
      return (
        <Placeholder
          Icon={FileQuestion}
          text="It is not plain text, nor a kind of file that Jobdeck can draw."
        >
          <Button size="xs" variant="default" onClick={() => setShowsBytes(true)}>
            Show it anyway
          </Button>
        </Placeholder>
      );
    return <LogText state={state} log={log} sought={sought ?? ''} label="Text" />;
  };
  return (
    <div className="log-view">
      {isThere && sought !== null && (
        <LogSearchBar
          what="file"
          search={(query) => api.searchFile({ ...file, ...query })}
          onSought={setSought}
          onChosen={(offset) => void log.showAround(offset, 'center')}
          onClose={closeSearch}
        />
      )}
      {failure && <FailureNotice failure={failure} />}
      {isThere && wasRewritten && <Notice tone="active">The file was cut short or written anew.</Notice>}
      {content()}
      <footer>
        <Switch
          size="xs"
          label="Follow as it grows"
          mr="auto"
          checked={isFollowing}
          onChange={({ currentTarget }) => follow(currentTarget.checked)}
        />
        {isThere && <span className="muted numeric">{formatBytes(part.size)}</span>}
        <IconButton Icon={Search} label="Search the file" onClick={openSearch} />
      </footer>
    </div>
  );
}
