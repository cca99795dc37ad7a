import { Button, Menu } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Check, FilePlus2, Files, Trash2 } from 'lucide-react';
import { type ReactElement } from 'react';
import { api } from '../engine/engine-store.ts';
import { shortTime } from '../ui/clock.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { attempt } from '../ui/notice.tsx';
import {
  deleteOpenDraft,
  inForm,
  isOpen,
  openDraft,
  saveDraftNow,
  startBlankDraft,
  useDraft,
} from './draft-store.ts';

function discard(): void {
  confirmFirst({
    title: 'Delete this draft?',
    text: 'What you typed is lost. A script file that you opened is not touched.',
    confirmLabel: 'Delete draft',
    action: deleteOpenDraft,
  });
}

export function DraftsMenu(): ReactElement {
  const isUntouched = useDraft(({ saving }) => saving === 'untouched');
  const { data: drafts = [], refetch } = useQuery({
    queryKey: ['listDrafts'],
    queryFn: () => saveDraftNow().then(() => api.listDrafts({})),
    select: (all) => all.filter(({ job }) => !job?.isOnItsWay),
    // Read each time that the menu opens.
    enabled: false,
  });
  return (
    <Menu
      position="bottom-start"
      width={300}
      shadow="md"
      withInitialFocusPlaceholder={false}
      onOpen={() => attempt(refetch({ throwOnError: true }))}
    >
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<Files size={14} aria-hidden />}>
          Drafts
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="drafts-menu">
        <Menu.Item leftSection={<FilePlus2 size={14} aria-hidden />} onClick={startBlankDraft}>
          Start a blank job
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 size={14} aria-hidden />} disabled={isUntouched} onClick={discard}>
          Delete this draft…
        </Menu.Item>
        {drafts.length > 0 && <Menu.Divider />}
        {drafts.map(({ id, title, savedAt, job }) => (
          <Menu.Item
            key={id}
            aria-current={isOpen(id)}
            leftSection={<Check size={14} aria-hidden opacity={isOpen(id) ? 1 : 0} />}
            rightSection={
              <small className="muted numeric">
                {job?.refusal && 'Refused · '}
                {shortTime(savedAt)}
              </small>
            }
            onClick={() => void inForm(() => openDraft({ id, job }))}
          >
            {title}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
