// Adds booked hours up into a report's rows.
import type { ReportRequest } from '../../shared/api/reports.ts';
import { problem } from '../../shared/model/failure.ts';
import { addHours, MAX_REPORT_ROWS, NO_HOURS, type ReportRow } from '../../shared/model/report.ts';
import type { BookedHours } from '../store/booking-store.ts';

const EXACT = ['cluster', 'account', 'queue', 'name'] as const;

export class Grouping {
  readonly #request: ReportRequest;
  readonly #rows = new Map<string, ReportRow>();
  readonly total = { ...NO_HOURS };

  constructor(request: ReportRequest) {
    this.#request = request;
  }

  add(booked: BookedHours, month: string | null): void {
    const { by, only } = this.#request;
    if (EXACT.some((field) => only[field] !== undefined && only[field] !== booked[field])) return;
    const tags: (string | null)[] = booked.tags === '' ? [null] : booked.tags.split(' ');
    if (only.tag !== undefined && !tags.includes(only.tag)) return;
    addHours(this.total, booked);
    for (const tag of by.includes('tag') ? tags : [null]) {
      const values = by.map((field) => (field === 'tag' ? tag : field === 'month' ? month : booked[field]));
      addHours(this.#rowOf(values), booked);
    }
  }

  rows(): ReportRow[] {
    return [...this.#rows.values()].toSorted(
      (a, b) => (a.month ?? '').localeCompare(b.month ?? '') || b.cpuHours - a.cpuHours || b.runs - a.runs,
    );
  }

  #rowOf(values: (string | null)[]): ReportRow {
    const key = JSON.stringify(values);
    const known = this.#rows.get(key);
    if (known) return known;
    if (this.#rows.size === MAX_REPORT_ROWS)
      throw problem(
        'invalid',
        `The report would have more than ${MAX_REPORT_ROWS.toLocaleString('en')} rows.`,
        'Choose fewer days or one account, or group by something other than the job name.',
      );
    const labels = this.#request.by.map((field, position) => [field, values[position]] as const);
    const row = { ...Object.fromEntries(labels), ...NO_HOURS };
    this.#rows.set(key, row);
    return row;
  }
}
