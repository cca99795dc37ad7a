import { create } from 'zustand';
import { formatDuration } from '../../shared/format/duration.ts';

/** Ticks every second. Select something coarser from it, so that only what changes is drawn again. */
export const useClock = create(() => ({ now: Date.now() }));
setInterval(() => useClock.setState({ now: Date.now() }), 1000);

export function useAge(instant: string | null): string | null {
  return useClock(({ now }) => {
    if (instant === null) return null;
    const seconds = (now - Date.parse(instant)) / 1000;
    return seconds < 5 ? 'just now' : `${formatDuration(seconds, 1)} ago`;
  });
}

const TIME = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const TIME_WITH_SECONDS = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const FULL = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'medium',
  hourCycle: 'h23',
});

export function shortTime(instant: string): string {
  const date = new Date(instant);
  return date.toDateString() === new Date().toDateString()
    ? TIME.format(date)
    : `${DAY.format(date)}, ${TIME.format(date)}`;
}

export function exactTime(instant: string): string {
  return TIME_WITH_SECONDS.format(new Date(instant));
}

export function fullTime(instant: string): string {
  return FULL.format(new Date(instant));
}
