import { z } from 'zod';
import { DIMENSIONS, MAX_REPORT_MONTHS, type Report } from '../model/report.ts';
import { cluster, returns } from './call.ts';

/** The client cuts the dates into months, as only it knows the reader's time zone. */
const spanSchema = z.strictObject({ from: z.int(), below: z.int(), month: z.string().optional() });
export type Span = z.output<typeof spanSchema>;

const requestSchema = z.strictObject({
  spans: z.array(spanSchema).min(1).max(MAX_REPORT_MONTHS, `must be at most ${MAX_REPORT_MONTHS} months`),
  by: z.array(z.enum(DIMENSIONS)).default(['cluster', 'account']),
  /** Null finds the jobs without one. */
  only: z
    .strictObject({
      cluster: cluster.optional(),
      account: z.string().nullable().optional(),
      queue: z.string().nullable().optional(),
      tag: z.string().optional(),
      name: z.string().optional(),
    })
    .default({}),
});
export type ReportRequest = z.output<typeof requestSchema>;

export const reportContract = {
  /** Reads only what is stored, so it works offline. */
  readReport: returns<Report>()(requestSchema.shape),
};
