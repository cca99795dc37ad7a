import './viewer.css';
import { Button, Modal, SegmentedControl } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type ComponentType, type ReactElement, useState } from 'react';
import { lastName } from '../../shared/model/files.ts';
import { useIsConfirming } from '../ui/confirm.tsx';
import { CopyIconButton } from '../ui/icon-button.tsx';
import { draftOf, useHasDraft } from './drafts-store.ts';
import { Drawing } from './drawing.tsx';
import { extensionOf, type FilePlace, isDrawn, isTable } from './file-kinds.ts';
import { TableView } from './table-view.tsx';
import { TextEditor } from './text-editor.tsx';
import { TextView } from './text-view.tsx';

const VIEWS = { Picture: Drawing, Table: TableView, Text: TextView, Edit: TextEditor } satisfies Record<
  string,
  ComponentType<FilePlace>
>;
type ViewName = keyof typeof VIEWS;

function viewsOf(path: string): ViewName[] {
  if (isDrawn(path)) return extensionOf(path) === 'svg' ? ['Picture', 'Text', 'Edit'] : ['Picture'];
  return isTable(path) ? ['Table', 'Text', 'Edit'] : ['Text', 'Edit'];
}

interface DialogProps extends FilePlace {
  onClose: () => void;
  /** A button that closes the dialog and goes on elsewhere. */
  exit: [label: string, onClick: () => void];
}

export function FileDialog({ cluster, path, onClose, exit: [exitLabel, onExit] }: DialogProps): ReactElement {
  const file = { cluster, path };
  const views = viewsOf(path);
  const isUnsaved = useHasDraft(file);
  const [view, setView] = useState(isUnsaved ? 'Edit' : views[0]!);
  const View = VIEWS[view];
  const close = (): void => {
    if (draftOf(file))
      notifications.show({
        color: 'yellow',
        title: `Your changes to ${lastName(path)} are not saved.`,
        message: 'They will be there when you open it again.',
        closeButtonProps: { 'aria-label': 'Close' },
      });
    onClose();
  };
  return (
    <Modal.Root opened centered size={1120} yOffset={24} closeOnEscape={!useIsConfirming()} onClose={close}>
      <Modal.Overlay />
      <Modal.Content classNames={{ content: 'file-dialog' }}>
        <Modal.Header>
          <Modal.Title className="clipped" title={path}>
            {lastName(path)}
          </Modal.Title>
          <CopyIconButton text={path} what="path" />
          <span className="file-dialog-gap" />
          {views.length > 1 && (
            <SegmentedControl
              className="page-switch"
              size="xs"
              aria-label="Show as"
              data={views.map((value) => ({
                value,
                label: value === 'Edit' && isUnsaved ? 'Edit •' : value,
              }))}
              value={view}
              onChange={setView}
            />
          )}
          <Button
            size="xs"
            variant="default"
            onClick={() => {
              close();
              onExit();
            }}
          >
            {exitLabel}
          </Button>
          <Modal.CloseButton aria-label="Close" data-autofocus={view === 'Edit' ? undefined : true} />
        </Modal.Header>
        <div className="file-content">
          <View {...file} />
        </div>
      </Modal.Content>
    </Modal.Root>
  );
}
