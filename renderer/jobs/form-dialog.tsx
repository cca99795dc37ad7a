import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactElement, type ReactNode, type SubmitEvent, useState } from 'react';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { useIsDiffShown } from '../code/diff-dialog.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { closeDialog } from './dialog-store.ts';

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** The dialog closes once this succeeds, and otherwise keeps what was typed. */
  action: () => Promise<void>;
  children: (failure: Failure | null) => ReactNode;
}

export function FormDialog({ title, submitLabel, action, children }: FormDialogProps): ReactElement {
  const [failure, setFailure] = useState<Failure | null>(null);
  const [isBusy, setBusy] = useState(false);
  const isCovered = useIsDiffShown();
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    action().then(closeDialog, (error: unknown) => {
      setFailure(toFailure(error));
      setBusy(false);
    });
  };
  return (
    <Modal opened onClose={closeDialog} closeOnEscape={!isCovered} trapFocus={!isCovered} title={title}>
      <form onSubmit={submit}>
        <Stack gap="sm">
          {children(failure)}
          {failure && <FailureNotice failure={failure} />}
          <Group justify="flex-end" gap="xs" mt={4}>
            <Button variant="default" onClick={closeDialog}>
              Go back
            </Button>
            <Button type="submit" loading={isBusy}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
