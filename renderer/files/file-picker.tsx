import { Button, Group, Modal } from '@mantine/core';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { someOf } from '../../shared/format/words.ts';
import type { Choice } from './entry-table.tsx';
import { FolderBrowser, useChosen } from './folder-browser.tsx';
import { useOpenFolder } from './open-folder.ts';

interface PickOptions {
  /** `LOCAL_CLUSTER` picks on this computer, in the app and in a browser alike. */
  cluster: string;
  choose: Choice;
  title: string;
  confirmLabel?: string;
  /** A folder, or a file in it. By default, where that cluster was last browsed. */
  start?: string;
}

interface Question extends PickOptions {
  answer: (paths: string[]) => void;
}

const usePicker = create<{ question: Question | null }>(() => ({ question: null }));

export const useIsPicking = (): boolean => usePicker(({ question }) => question !== null);

/** Resolves with full paths; with none if the user backs out. */
export function pickPaths(options: PickOptions): Promise<string[]> {
  return new Promise((resolve) => {
    const answer = (paths: string[]): void => {
      usePicker.setState({ question: null });
      resolve(paths);
    };
    usePicker.setState({ question: { ...options, answer } });
  });
}

function PickerDialog({ cluster, choose, title, confirmLabel, start, answer }: Question): ReactElement {
  const folder = useOpenFolder(cluster, start);
  const selection = useChosen(folder);
  const here = folder.listing && !folder.isLoading ? [folder.listing.path] : [];
  const paths = choose === 'folder' ? here : selection.chosen.map(({ path }) => path);
  return (
    <Modal
      opened
      size={760}
      onClose={() => answer([])}
      title={
        <>
          {title} <span className="muted picker-place">{clusterLabel(cluster)}</span>
        </>
      }
    >
      <div className="picker">
        <FolderBrowser
          folder={folder}
          choose={choose}
          {...selection}
          onDoubleClick={({ path }) => choose === 'file' && answer([path])}
        />
      </div>
      <Group mt="md" gap="xs" wrap="nowrap">
        <span className="muted clipped picker-choice">
          {choose === 'folder' ? folder.listing?.path : someOf(selection.chosen.map(({ name }) => name))}
        </span>
        <Button variant="default" onClick={() => answer([])}>
          Cancel
        </Button>
        <Button disabled={paths.length === 0} onClick={() => answer(paths)}>
          {confirmLabel ?? (choose === 'folder' ? 'Choose this folder' : 'Choose')}
        </Button>
      </Group>
    </Modal>
  );
}

export function FilePicker(): ReactElement | null {
  const { question } = usePicker();
  return question && <PickerDialog key={question.cluster} {...question} />;
}
