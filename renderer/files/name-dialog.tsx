import { Button, Group, Modal, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactElement, type SubmitEvent, useState } from 'react';
import { problem, toFailure } from '../../shared/model/failure.ts';

export interface Naming {
  title: string;
  confirmLabel: string;
  name: string;
  action: (name: string) => Promise<unknown>;
}

/** Asks for the name of a file or folder, and stays open if the name is refused. */
export function NameDialog({
  title,
  confirmLabel,
  name: given,
  action,
  onClose,
}: Naming & { onClose: () => void }): ReactElement {
  const [name, setName] = useState(given);
  const { mutate, error, isPending, reset } = useMutation({
    mutationFn: async () => {
      if (/\/|^\.\.?$/.test(name))
        throw problem('invalid', 'A name cannot hold a slash, or be only dots.', 'Choose another.');
      await action(name);
    },
    onSuccess: onClose,
  });
  const failure = error && toFailure(error);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    mutate();
  };
  return (
    <Modal opened onClose={onClose} title={title}>
      <form onSubmit={submit}>
        <TextInput
          label="Name"
          data-autofocus
          spellCheck={false}
          value={name}
          error={failure && `${failure.message} ${failure.nextStep}`}
          onFocus={({ currentTarget }) =>
            currentTarget.setSelectionRange(0, name.replace(/(?<=.)\.\w+$/, '').length)
          }
          onChange={({ currentTarget }) => {
            setName(currentTarget.value);
            reset();
          }}
        />
        <Group justify="flex-end" mt="lg" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" loading={isPending} disabled={name.trim() === '' || name === given}>
            {confirmLabel}
          </Button>
        </Group>
      </form>
    </Modal>
  );
}
