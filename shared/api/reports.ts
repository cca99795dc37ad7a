import { z } from 'zod';
import { DIMENSIONS, MAX_REPORT_MONTHS, type Report } from '../model/report.ts';
import { cluster, returns } from './call.ts';

const spanSchema = z.strictObject({ from: z.int(), below: z.int(), month: z.string().optional() });
const label = z.string().nullable().optional();

const requestSchema = z.strictObject({
  spans: z.array(spanSchema).min(1).max(MAX_REPORT_MONTHS, `must be at most ${MAX_REPORT_MONTHS} months`),
  by: z.array(z.enum(DIMENSIONS)).default(['cluster', 'account']),
  only: z
    .strictObject({ cluster: cluster.optional(), account: label, queue: label, tag: label, name: label })
    .default({}),
});
export type ReportRequest = z.output<typeof requestSchema>;

export const reportContract = {
  /** Reads only what is stored, so it works offline. */
  readReport: returns<Report>()(requestSchema.shape),
};
