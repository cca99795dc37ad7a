import { Button, Checkbox, Group, Modal } from '@mantine/core';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { attempt } from './notice.tsx';

interface Question {
  title: string;
  text: string;
  confirmLabel: string;
  /** The label of a box that the user may tick. */
  option?: string;
  action: (isTicked: boolean) => Promise<unknown>;
}

const useQuestion = create<{ question: Question | null; isTicked: boolean }>(() => ({
  question: null,
  isTicked: false,
}));
const close = (): void => useQuestion.setState({ question: null });

/** For a dialog below it, which Escape must not close too. */
export const useIsConfirming = (): boolean => useQuestion(({ question }) => question !== null);

export function confirmFirst(question: Question): void {
  useQuestion.setState({ question, isTicked: false });
}

export function ConfirmDialog(): ReactElement | null {
  const { question, isTicked } = useQuestion();
  if (!question) return null;
  const confirm = (): void => {
    close();
    attempt(question.action(isTicked));
  };
  return (
    <Modal opened onClose={close} title={question.title} zIndex={250}>
      <p>{question.text}</p>
      {question.option && (
        <Checkbox
          mt="md"
          label={question.option}
          checked={isTicked}
          onChange={({ currentTarget }) => useQuestion.setState({ isTicked: currentTarget.checked })}
        />
      )}
      <Group justify="flex-end" mt="lg" gap="xs">
        <Button variant="default" onClick={close} data-autofocus>
          Go back
        </Button>
        <Button color="red.9" onClick={confirm}>
          {question.confirmLabel}
        </Button>
      </Group>
    </Modal>
  );
}
