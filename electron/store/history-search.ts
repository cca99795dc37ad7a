// Narrows a search with SQLite's index of trigrams. It only names candidates: the words are still looked for in each.
import { searchWords, taskIdIn } from '../../shared/model/job-search.ts';
import type { Reader } from './reader.ts';

/** Words that more jobs have are found sooner by reading the jobs in order. */
const MOST_CANDIDATES = 10_000;
const MOST_TRIGRAMS = 48;

function trigramsOf(word: string): string[] {
  // A task's id also finds its array, whose text has only the first number.
  const letters = Array.from(String(taskIdIn(word)?.array ?? word));
  return letters
    .slice(2)
    .map((_, position) => letters.slice(position, position + 3).join(''))
    .filter((trigram) => !/\p{C}/u.test(trigram));
}

/** The jobs that may match. Null where the index is of no help, as for words of two letters. */
export async function candidatesFor(reader: Reader, search = ''): Promise<number[] | null> {
  const trigrams = [...new Set(searchWords(search).flatMap(trigramsOf))].slice(0, MOST_TRIGRAMS);
  if (trigrams.length === 0) return null;
  const [found] = await reader.all<{ jobs: string }>(
    `SELECT json_group_array(job) AS jobs FROM (
       SELECT job FROM backlog UNION ALL SELECT rowid FROM history_words(?) LIMIT ${MOST_CANDIDATES + 1}
     )`,
    trigrams.map((trigram) => `"${trigram.replaceAll('"', '""')}"`).join(' '),
  );
  const jobs = JSON.parse(found!.jobs) as number[];
  return jobs.length > MOST_CANDIDATES ? null : jobs;
}
