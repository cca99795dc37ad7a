// Rows of numbers under a heading, as LAMMPS, YOLO and CSV loggers print them.
import { type LogLine, NUMBER, numberIn, type Pair, readLine, unitOf } from './log-line.ts';

const HEADING = /^\s*(?:step|iter|iteration|epoch|time)(?:[\s,|]+[a-z_][^\s,|=:]*)+\s*$/i;
/** Such as `3`, `3/20` or `1.19G`. */
const CELL = new RegExp(`^(${NUMBER})(?:/(\\d+)|[kMGs])?$`, 'i');
const BAR_AFTER_ROW = /:(?= +\d+%)/;

const cellsOf = (line: string): string[] => line.trim().split(/[\s,|]+/);

export class LogTable {
  #columns: string[] = [];

  /** Null for a line that is no row. */
  read(line: string): LogLine | null {
    if (HEADING.test(line)) this.#columns = cellsOf(line);
    const [counted, ...names] = this.#columns;
    if (!counted) return null;
    const [row = '', bar] = line.split(BAR_AFTER_ROW, 2);
    const [first, ...others] = cellsOf(row).map((cell) => CELL.exec(cell));
    const done = first && numberIn(first[1]!);
    if (typeof done !== 'number' || others.length !== names.length || others.includes(null)) return null;
    // Only the first column counts. A later one named `time` is as likely to be a duration.
    const counter = { unit: unitOf(counted), done, total: Number(first![2]) || null };
    return {
      counters: [counter, ...(bar ? readLine(bar).counters : [])],
      pairs: names.map((name, at): Pair => [name, numberIn(others[at]![1]!)]),
    };
  }
}
