// What the report of hours is about. It is kept while the app is open.
import { create } from 'zustand';
import { type Dates, dayOf, monthOf, yearOf } from '../../shared/model/report-dates.ts';
import type { Dimension, ReportScope } from '../../shared/model/report.ts';
import { showView } from '../navigation/navigation-store.ts';

const MONTHS_OFFERED = 13;
const MONTH = new Intl.DateTimeFormat(undefined, { month: 'long', year: 'numeric' });

interface ReportChoice {
  /** Charts shows the report in place of the charts of jobs. */
  isShown: boolean;
  dates: Dates;
  dimension: Dimension;
  only: ReportScope;
}

export const useReportChoice = create<ReportChoice>(() => ({
  isShown: false,
  dates: monthOf(dayOf(Date.now())),
  dimension: 'account',
  only: {},
}));

export function narrowReport(change: ReportScope): void {
  useReportChoice.setState(({ only }) => ({ only: { ...only, ...change } }));
}

export function showReport(choice: Omit<ReportChoice, 'isShown'>): void {
  useReportChoice.setState({ ...choice, isShown: true });
  showView('charts');
}

/** Accounts and queues of one name on two clusters have nothing to do with each other. */
export function groupingOf(dimension: Dimension): Dimension[] {
  return dimension === 'account' || dimension === 'queue' ? [dimension, 'cluster'] : [dimension];
}

export function presetsOf(today: string): { label: string; dates: Dates }[] {
  const months = Array.from({ length: MONTHS_OFFERED }, (_, earlier) => monthOf(today, -earlier));
  return [
    ...months.map((dates) => ({ label: MONTH.format(new Date(`${dates.first}T00:00`)), dates })),
    ...[0, -1]
      .map((later) => yearOf(today, later))
      .map((dates) => ({ label: `All of ${dates.first.slice(0, 4)}`, dates })),
  ];
}
