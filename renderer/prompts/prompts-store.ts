import { create } from 'zustand';
import type { Prompt, PromptAnswer } from '../../shared/prompt.ts';

export interface PendingPrompt {
  id: number;
  prompt: Prompt;
  answer: (answer: PromptAnswer) => void;
}

/** Shown one at a time, oldest first. */
export const usePrompts = create<{ pending: PendingPrompt[] }>(() => ({ pending: [] }));
let lastId = 0;

export function ask(prompt: Prompt): Promise<PromptAnswer> {
  const id = ++lastId;
  return new Promise((resolve) => {
    const answer = (given: PromptAnswer): void => {
      usePrompts.setState(({ pending }) => ({ pending: pending.filter((other) => other.id !== id) }));
      resolve(given);
    };
    usePrompts.setState(({ pending }) => ({ pending: [...pending, { id, prompt, answer }] }));
  });
}

export function declineAll(): void {
  for (const { answer } of usePrompts.getState().pending) answer(null);
}
