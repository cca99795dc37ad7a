// Grid Engine's account of why a job does not fit, in plainer words.
import { nonEmptyLines } from '../../../shared/format/shell.ts';

/** True of every job that names a queue, or said in better words elsewhere. */
const IDLE_TALK =
  /hard queue list|^verification|^Job is in (error|hold)|job dropped|execution time|is turned off/i;

function sentence(line: string): string {
  const text = line
    .trim()
    .replace(/^(Job \d+ )?(\(-l \S+\) )?cannot/, 'It cannot')
    .replace(/because of cluster queue$/, 'because it asks for more than that queue allows')
    // Said of any request for more slots than fit.
    .replace(/it only offers 0 slots$/, 'that cannot give it so many slots')
    .replace(/\b[ghq][a-zA-Z]:(\w+=)/, '$1')
    .replace(/(\d)\.0+\b/, '$1');
  return `${text[0]!.toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`;
}

export function obstaclesIn(analysis: string): string[] {
  return nonEmptyLines(analysis)
    .filter((line) => !IDLE_TALK.test(line.trim()))
    .map(sentence);
}
