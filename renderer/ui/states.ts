import {
  Ban,
  Check,
  CircleHelp,
  Clock,
  Hourglass,
  Loader,
  type LucideIcon,
  MemoryStick,
  OctagonAlert,
  Pause,
  Play,
  SkipForward,
  TimerOff,
  Upload,
  X,
} from 'lucide-react';
import type { JobState } from '../../shared/model/job.ts';

export type Tone = 'neutral' | 'active' | 'good' | 'warn' | 'bad' | 'doubt';

/** Each state has a word and a shape too, so that none is told by colour alone. */
export const STATE_LOOKS: Record<JobState, { label: string; tone: Tone; Icon: LucideIcon }> = {
  waiting: { label: 'Unsubmitted', tone: 'neutral', Icon: Hourglass },
  submitting: { label: 'Submitting', tone: 'neutral', Icon: Upload },
  unconfirmed: { label: 'Unconfirmed', tone: 'doubt', Icon: CircleHelp },
  queued: { label: 'Queued', tone: 'neutral', Icon: Clock },
  held: { label: 'Held', tone: 'warn', Icon: Pause },
  running: { label: 'Running', tone: 'active', Icon: Play },
  suspended: { label: 'Suspended', tone: 'warn', Icon: Pause },
  blocked: { label: 'Blocked', tone: 'warn', Icon: OctagonAlert },
  finishing: { label: 'Finishing', tone: 'active', Icon: Loader },
  succeeded: { label: 'Succeeded', tone: 'good', Icon: Check },
  failed: { label: 'Failed', tone: 'bad', Icon: X },
  timed_out: { label: 'Timed out', tone: 'bad', Icon: TimerOff },
  out_of_memory: { label: 'Out of memory', tone: 'bad', Icon: MemoryStick },
  cancelled: { label: 'Cancelled', tone: 'neutral', Icon: Ban },
  skipped: { label: 'Skipped', tone: 'neutral', Icon: SkipForward },
  unknown: { label: 'Unknown', tone: 'doubt', Icon: CircleHelp },
};
