// Rows of numbers under a heading, as LAMMPS and CSV loggers print them.
import { type LogLine, NUMBER, numberIn, withCounters } from './log-line.ts';

const HEADING = /^\s*(?:step|iter|iteration|epoch|time)(?:[\s,|]+[a-z_][^\s,|=:]*)+\s*$/i;
const CELL = new RegExp(`^(?:${NUMBER})$`, 'i');

const cellsOf = (line: string): string[] => line.trim().split(/[\s,|]+/);

export class LogTable {
  #columns: string[] = [];

  /** Null for a line that is no row. */
  read(line: string): LogLine | null {
    if (HEADING.test(line)) this.#columns = cellsOf(line);
    const cells = this.#columns.length > 0 ? cellsOf(line) : [''];
    if (cells.length !== this.#columns.length || !cells.every((cell) => CELL.test(cell))) return null;
    const [first, ...others] = this.#columns.map((name, at) => [name, numberIn(cells[at]!)] as const);
    // Only the first column counts. A later one named `time` is as likely to be a duration.
    return { counters: withCounters([[...first!]]).counters, pairs: others.map((pair) => [...pair]) };
  }
}
