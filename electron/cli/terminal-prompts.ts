import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { type Ask, type Prompt, type PromptAnswer, splitQuestion } from '../../shared/api/prompt.ts';
import { printable, printNotice } from './output.ts';

/** Null on Ctrl-C or Ctrl-D, or once `signal` aborts. */
export async function readLine(
  question: string,
  echo: boolean,
  signal?: AbortSignal,
): Promise<string | null> {
  const output = echo ? process.stderr : new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (!echo) process.stderr.write(question);
  try {
    return await Promise.race([
      terminal.question(question, { signal }),
      new Promise<null>((resolve) => terminal.once('close', () => resolve(null))),
    ]);
  } catch {
    return null;
  } finally {
    terminal.close();
    if (!echo) process.stderr.write('\n');
  }
}

export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, true, signal))?.trim() ?? '');
}

/** The start of an answer will do. Null for any other. */
export async function choose<Answer extends string>(
  question: string,
  answers: Answer[],
): Promise<Answer | null> {
  const typed = (await readLine(`${question} [${answers.join('/')}] `, true))?.trim().toLowerCase();
  return (typed && answers.find((answer) => answer.startsWith(typed))) || null;
}

async function askAtTerminal(
  prompt: Exclude<Prompt, { kind: 'notice' }>,
  withdrawn: AbortSignal,
): Promise<PromptAnswer> {
  if (withdrawn.aborted) return null;
  if (prompt.kind === 'host-key') {
    printNotice(
      `${prompt.host} is not in your known hosts. Its ${prompt.keyType} key has the fingerprint\n${prompt.fingerprint}`,
    );
    return (await confirm('Trust it?', withdrawn)) ? { answers: [] } : null;
  }
  printNotice([prompt.title, prompt.instructions].filter(Boolean).join('\n'));
  const answers: string[] = [];
  for (const { text, echo } of prompt.questions) {
    const { preamble, label } = splitQuestion(text);
    if (preamble) printNotice(preamble);
    const answer = await readLine(`${printable(label)}: `, echo, withdrawn);
    if (answer === null) return null;
    answers.push(answer);
  }
  return { answers };
}

/** Asks one thing at a time, though several clusters may be signing in. Without a terminal it declines. */
export function terminalAsk(acceptNewHostKey: boolean): Ask {
  let previous: Promise<PromptAnswer> = Promise.resolve(null);
  return async (prompt, withdrawn) => {
    if (prompt.kind === 'host-key' && acceptNewHostKey) return { answers: [] };
    if (prompt.kind === 'notice') {
      printNotice(prompt.title);
      return once(withdrawn, 'abort').then(() => null);
    }
    if (!process.stdin.isTTY) return null;
    return (previous = previous.then(() => askAtTerminal(prompt, withdrawn)));
  };
}
