import { create } from 'zustand';
import type { Prompt, PromptAnswer } from '../../shared/api/prompt.ts';

export interface PendingPrompt {
  id: number;
  prompt: Prompt;
  answer: (answer: PromptAnswer) => void;
}

/** Shown one at a time, oldest first. */
export const usePrompts = create<{ pending: PendingPrompt[] }>(() => ({ pending: [] }));
let lastId = 0;

export function ask(prompt: Prompt, withdrawn: AbortSignal): Promise<PromptAnswer> {
  const id = ++lastId;
  return new Promise((resolve) => {
    const answer = (given: PromptAnswer): void => {
      usePrompts.setState(({ pending }) => ({ pending: pending.filter((other) => other.id !== id) }));
      resolve(given);
    };
    withdrawn.addEventListener('abort', () => answer(null));
    usePrompts.setState(({ pending }) => ({ pending: [...pending, { id, prompt, answer }] }));
  });
}
