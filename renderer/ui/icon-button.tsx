import { ActionIcon, CopyButton, Tooltip } from '@mantine/core';
import { Check, Copy, type LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';

interface IconButtonProps {
  Icon: LucideIcon;
  label: string;
  onClick: () => void;
  framed?: boolean;
}

export function IconButton({ Icon, label, onClick, framed = false }: IconButtonProps): ReactElement {
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant={framed ? 'default' : 'subtle'}
        color="gray"
        size={framed ? 30 : 26}
        aria-label={label}
        onClick={onClick}
      >
        <Icon size={15} aria-hidden />
      </ActionIcon>
    </Tooltip>
  );
}

export function CopyIconButton({ text, what }: { text: string; what: string }): ReactElement {
  return (
    <CopyButton value={text}>
      {({ copied, copy }) => (
        <IconButton Icon={copied ? Check : Copy} label={copied ? 'Copied' : `Copy ${what}`} onClick={copy} />
      )}
    </CopyButton>
  );
}
