import { Button, Group, Modal } from '@mantine/core';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { attempt } from './notice.tsx';

interface Question {
  title: string;
  text: string;
  confirmLabel: string;
  action: () => Promise<unknown>;
}

const useQuestion = create<{ question: Question | null }>(() => ({ question: null }));
const close = (): void => useQuestion.setState({ question: null });

export function confirmFirst(question: Question): void {
  useQuestion.setState({ question });
}

export function ConfirmDialog(): ReactElement | null {
  const { question } = useQuestion();
  if (!question) return null;
  const confirm = (): void => {
    close();
    attempt(question.action());
  };
  return (
    <Modal opened onClose={close} title={question.title} zIndex={250}>
      <p>{question.text}</p>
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
