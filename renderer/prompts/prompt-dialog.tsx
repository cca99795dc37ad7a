import './prompts.css';
import { Button, Checkbox, Group, Modal, PasswordInput, Stack, TextInput } from '@mantine/core';
import { Fragment, type ReactElement, useState } from 'react';
import { type Prompt, type PromptAnswer, splitQuestion } from '../../shared/api/prompt.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { usePrompts } from './prompts-store.ts';

interface Props<Kind extends Prompt['kind']> {
  prompt: Extract<Prompt, { kind: Kind }>;
  answer: (answer: PromptAnswer) => void;
}

function HostKeyQuestion({ prompt, answer }: Props<'host-key'>): ReactElement {
  return (
    <Stack gap="sm">
      <p>
        <b>{prompt.host}</b> is not in your known hosts. Compare this fingerprint with the one your site
        publishes. If you trust it, it is added to your known_hosts file.
      </p>
      <CodeBlock title={`Fingerprint (${prompt.keyType})`} text={prompt.fingerprint} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={() => answer(null)} data-autofocus>
          Cancel
        </Button>
        <Button onClick={() => answer({ answers: [] })}>Trust this host</Button>
      </Group>
    </Stack>
  );
}

function ServerText({ text }: { text: string }): ReactElement {
  if (!text.includes('\n')) return <p>{text}</p>;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a long banner must scroll by keyboard
    <pre className="server-text" tabIndex={0}>
      {text}
    </pre>
  );
}

/** Whether the server sent lines of its own that need a terminal's width. */
function isWide(prompt: Prompt): boolean {
  if (prompt.kind !== 'secret') return false;
  return [prompt.instructions, ...prompt.questions.map(({ text }) => splitQuestion(text).preamble)].some(
    (text) => text.includes('\n') && /.{56}/.test(text),
  );
}

function SecretQuestions({ prompt, answer }: Props<'secret'>): ReactElement {
  const [answers, setAnswers] = useState(prompt.questions.map(() => ''));
  const [keep, setKeep] = useState(false);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        answer({ answers, keep });
      }}
    >
      <Stack gap="sm" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
        {prompt.instructions && <ServerText text={prompt.instructions} />}
        {prompt.questions.map(({ text, echo }, position) => {
          const Input = echo ? TextInput : PasswordInput;
          const { preamble, label } = splitQuestion(text);
          return (
            <Fragment key={position}>
              {preamble && <ServerText text={preamble} />}
              <Input
                label={label}
                value={answers[position]}
                onChange={(event) => setAnswers(answers.with(position, event.currentTarget.value))}
                autoComplete="off"
                data-autofocus={position === 0 || undefined}
              />
            </Fragment>
          );
        })}
        {prompt.canKeep && (
          <Checkbox
            label="Keep it in this computer’s keychain"
            description="Leave this off if it includes a one-time code"
            checked={keep}
            onChange={(event) => setKeep(event.currentTarget.checked)}
          />
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => answer(null)}>
            Cancel
          </Button>
          <Button type="submit">Continue</Button>
        </Group>
      </Stack>
    </form>
  );
}

export function PromptDialog(): ReactElement | null {
  const first = usePrompts(({ pending }) => pending[0]);
  if (!first) return null;
  const { id, prompt, answer } = first;
  const title =
    prompt.kind === 'host-key'
      ? 'Trust this host?'
      : prompt.kind === 'notice'
        ? 'Touch your security key'
        : prompt.title;
  return (
    <Modal
      key={id}
      opened
      size={isWide(prompt) ? 660 : 480}
      classNames={{ content: 'prompt-dialog' }}
      zIndex={300}
      closeOnClickOutside={false}
      onClose={() => answer(null)}
      title={title}
    >
      {prompt.kind === 'host-key' && <HostKeyQuestion prompt={prompt} answer={answer} />}
      {prompt.kind === 'secret' && <SecretQuestions prompt={prompt} answer={answer} />}
      {prompt.kind === 'notice' && <Placeholder text={prompt.title} />}
    </Modal>
  );
}
