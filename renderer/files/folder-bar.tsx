import { Loader, TextInput } from '@mantine/core';
import { ArrowUp, ChevronRight, House, RefreshCw, TextCursorInput } from 'lucide-react';
import { Fragment, type ReactElement, useState } from 'react';
import { IconButton } from '../ui/icon-button.tsx';
import type { Folder } from './open-folder.ts';

const MAX_CRUMBS = 4;

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function PathInput({ folder, done }: { folder: Folder; done: () => void }): ReactElement {
  const here = folder.listing?.path ?? '';
  return (
    <TextInput
      size="xs"
      className="folder-trail"
      aria-label="Path"
      defaultValue={here}
      spellCheck={false}
      // Escape ends the typing, and not the dialog around it.
      data-mantine-stop-propagation
      ref={takeFocus}
      onBlur={done}
      onKeyDown={(event) => {
        const typed = event.currentTarget.value.trim();
        if (event.key !== 'Enter' && event.key !== 'Escape') return;
        event.preventDefault();
        if (event.key === 'Enter' && typed)
          folder.open(!here || /^([~/\\]|[A-Za-z]:)/.test(typed) ? typed : `${here}/${typed}`);
        done();
      }}
    />
  );
}

export function FolderBar({ folder }: { folder: Folder }): ReactElement {
  const [isTyping, setTyping] = useState(false);
  const trail = folder.listing?.trail ?? [];
  const crumbs = trail.slice(-MAX_CRUMBS);
  return (
    <>
      <IconButton
        Icon={ArrowUp}
        label="Up"
        onClick={() => folder.open((trail.at(-2) ?? trail[0])?.path ?? '~')}
      />
      <IconButton Icon={House} label="Home" onClick={() => folder.open('~')} />
      {isTyping ? (
        <PathInput folder={folder} done={() => setTyping(false)} />
      ) : (
        <nav className="folder-trail" aria-label="Folder" title={folder.listing?.path}>
          {crumbs.map(({ name, path }, position) => (
            <Fragment key={path}>
              {position > 0 && <ChevronRight size={13} aria-hidden />}
              <button type="button" className="plain-button clipped" onClick={() => folder.open(path)}>
                {position === 0 && crumbs.length < trail.length ? '…' : name}
              </button>
            </Fragment>
          ))}
          {folder.isLoading && folder.listing && <Loader size={12} ml={6} />}
        </nav>
      )}
      <IconButton Icon={TextCursorInput} label="Type a path" onClick={() => setTyping(true)} />
      <IconButton Icon={RefreshCw} label="Read again" onClick={folder.reload} />
    </>
  );
}
