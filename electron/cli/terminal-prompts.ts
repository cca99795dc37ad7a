import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Ask, Prompt, PromptAnswer } from '../../shared/prompt.ts';
import { printable, printNotice } from './output.ts';

/** Null on Ctrl-C or Ctrl-D. */
async function readLine(question: string, echo: boolean): Promise<string | null> {
  const output = echo ? process.stderr : new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (!echo) process.stderr.write(question);
  try {
    return await Promise.race([
      terminal.question(question),
      new Promise<null>((resolve) => terminal.once('close', () => resolve(null))),
    ]);
  } catch {
    return null;
  } finally {
    terminal.close();
    if (!echo) process.stderr.write('\n');
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, true))?.trim() ?? '');
}

async function askAtTerminal(prompt: Prompt): Promise<PromptAnswer> {
  if (prompt.kind === 'host-key') {
    printNotice(
      `${prompt.host} is not in your known hosts. Its ${prompt.keyType} key has the fingerprint\n${prompt.fingerprint}`,
    );
    return (await confirm('Trust it?')) ? [] : null;
  }
  printNotice([prompt.title, prompt.instructions].filter(Boolean).join('\n'));
  const answers: string[] = [];
  for (const { text, echo } of prompt.questions) {
    const answer = await readLine(printable(text).replace(/:?\s*$/, ': '), echo);
    if (answer === null) return null;
    answers.push(answer);
  }
  return answers;
}

/** Asks one thing at a time, though several clusters may be signing in. Without a terminal it declines. */
export function terminalAsk(acceptNewHostKey: boolean): Ask {
  let previous: Promise<PromptAnswer> = Promise.resolve(null);
  return async (prompt) => {
    if (prompt.kind === 'host-key' && acceptNewHostKey) return [];
    if (!process.stdin.isTTY) return null;
    return (previous = previous.then(() => askAtTerminal(prompt)));
  };
}
