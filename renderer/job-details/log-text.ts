import stripAnsi from 'strip-ansi';

/** The most text kept on screen; earlier lines fall off the top. */
export const MAX_LOG_CHARACTERS = 400_000;

/** Adds text as a terminal would leave it: a carriage return starts its line afresh. */
export function appendLog(shown: string, more: string): { text: string; dropped: boolean } {
  const lineStart = shown.lastIndexOf('\n') + 1;
  const lines = (shown.slice(lineStart) + more).split('\n').map((line) => {
    const end = line.length - (/\r*$/.exec(line.slice(-8))?.[0].length ?? 0);
    return line.slice(line.lastIndexOf('\r', end - 1) + 1);
  });
  const text = shown.slice(0, lineStart) + lines.join('\n');
  if (text.length <= MAX_LOG_CHARACTERS) return { text, dropped: false };
  const tail = text.slice(-MAX_LOG_CHARACTERS);
  const firstBreak = tail.indexOf('\n');
  return { text: firstBreak < tail.length / 2 ? tail.slice(firstBreak + 1) : tail, dropped: true };
}

export function displayable(text: string): string {
  return stripAnsi(text).replace(/[^\P{Cc}\n\t]/gu, '');
}
