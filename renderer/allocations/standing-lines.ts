// One line for each allocation and disk, for the overview.
import { isRunningOut } from '../../shared/model/allocation.ts';
import { leftText, outlookOf, titleOf } from '../../shared/model/allocation-words.ts';
import { excessText, tightestOf, usedText } from '../../shared/model/disk.ts';
import type { Standing, StandingPage } from './standing.ts';

export interface StandingLine {
  key: string;
  cluster: string;
  page: StandingPage;
  title: string;
  figure: string;
  /** Of the limit, which is used. Null where that is not known. */
  share: number | null;
  /** What becomes of it, or what is wrong. */
  remark: string | null;
  isNear: boolean;
}

function linesOf({ cluster: { name }, hours, disk }: Standing, now: number): StandingLine[] {
  const allocations = (hours?.allocations ?? []).filter(
    ({ period, limitHours }) => period?.state !== 'over' && limitHours > 0,
  );
  return [
    ...allocations.map((allocation): StandingLine => ({
      key: `${name}\n${allocation.id}`,
      cluster: name,
      page: 'hours',
      title: titleOf(allocation),
      figure: leftText(allocation),
      share: allocation.usedHours / allocation.limitHours,
      remark:
        [
          (allocation.runsOutAt ?? allocation.period ?? allocation.leftHours === 0) && outlookOf(allocation),
          allocation.halfLifeDays !== null && 'No fixed budget',
          allocation.caveats.length > 0 && 'Jobs may be missing',
        ]
          .filter(Boolean)
          .join(' · ') || null,
      isNear: isRunningOut(allocation, now),
    })),
    ...(disk?.disks ?? []).map((folder): StandingLine => {
      const tightest = tightestOf(folder);
      const isShared = tightest?.quota.owner === 'disk';
      return {
        key: `${name}\ndisk\n${folder.label}`,
        cluster: name,
        page: 'disk',
        title: folder.label,
        figure: tightest ? `${usedText(tightest)} used` : 'Not known',
        share: tightest?.share ?? null,
        remark:
          folder.trouble ??
          (tightest && excessText(tightest, now)) ??
          (isShared ? 'Whole file system' : null),
        isNear: tightest?.isNear ?? false,
      };
    }),
  ];
}

/** What is running out comes first. */
export function standingLines(standings: Standing[], now: number): StandingLine[] {
  return standings
    .flatMap((standing) => linesOf(standing, now))
    .toSorted((a, b) => Number(b.isNear) - Number(a.isNear));
}
