import { TextInput, type TextInputProps } from '@mantine/core';
import { FolderOpen } from 'lucide-react';
import type { ReactElement } from 'react';
import { pickPaths } from '../files/file-picker.tsx';
import { IconButton } from '../ui/icon-button.tsx';

interface FolderInputProps extends TextInputProps {
  cluster: string;
  label: string;
  value: string;
  onPick: (path: string) => void;
}

export function FolderInput({ cluster, onPick, ...input }: FolderInputProps): ReactElement {
  const browse = async (): Promise<void> => {
    const [path] = await pickPaths({ cluster, choose: 'folder', title: input.label, start: input.value });
    if (path) onPick(path);
  };
  return (
    <TextInput
      {...input}
      rightSection={
        <IconButton Icon={FolderOpen} label={`Browse: ${input.label}`} onClick={() => void browse()} />
      }
    />
  );
}
