// Adds booked hours up into a report's rows.
import type { ReportRequest } from '../../shared/api/reports.ts';
import { accountOn } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { addHours, MAX_REPORT_ROWS, NO_HOURS, type ReportRow } from '../../shared/model/report.ts';
import type { BookedHours } from '../store/booking-store.ts';
import type { Coverage } from './gaps.ts';

const EXACT = ['cluster', 'queue', 'name'] as const;

export class Grouping {
  readonly #request: ReportRequest;
  readonly #clusters: Map<string, Coverage>;
  readonly #rows = new Map<string, ReportRow>();
  /** Those with a job that counts. */
  readonly counted = new Set<string>();
  readonly total = { ...NO_HOURS };

  constructor(request: ReportRequest, coverages: Coverage[]) {
    this.#request = request;
    this.#clusters = new Map(coverages.map((coverage) => [coverage.cluster, coverage]));
  }

  add(booked: BookedHours, month: string | null): void {
    const { by, only } = this.#request;
    if (EXACT.some((field) => only[field] !== undefined && only[field] !== booked[field])) return;
    const rules = this.#clusters.get(booked.cluster) ?? {};
    const account = booked.account && accountOn(rules, booked.account);
    if (only.account !== undefined && account !== (only.account && accountOn(rules, only.account))) return;
    const tags: (string | null)[] = booked.tags === '' ? [null] : booked.tags.split(' ');
    if (only.tag !== undefined && !tags.includes(only.tag)) return;
    this.counted.add(booked.cluster);
    addHours(this.total, booked);
    for (const tag of by.includes('tag') ? tags : [null]) {
      const labels = { cluster: booked.cluster, account, queue: booked.queue, tag, name: booked.name, month };
      const values = by.map((field) => labels[field]);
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
