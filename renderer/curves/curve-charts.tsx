import { Group, MultiSelect } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import type { JobCurves } from '../../shared/api/metrics.ts';
import { formatNumber } from '../../shared/format/number.ts';
import { AXES, isCurve, pointsOf, type Series, smoothed } from '../../shared/model/curves.ts';
import { failureOf } from '../engine/queries.ts';
import { PlotBox } from '../plots/plot-box.tsx';
import type { PlotLine } from '../plots/plot-marks.tsx';
import { colorAt, Plot } from '../plots/plot.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { type CurveChoices, useCurveChoices } from './curve-choices.ts';
import { AXIS_NAMES, CurveControls } from './curve-controls.tsx';

const USUALLY_SHOWN = 4;

/** Those that the user has picked, or else the most telling. */
export function shownSeries(all: Series[], { names = [] }: CurveChoices): Series[] {
  const picked = names.flatMap((name) => all.find((series) => series.name === name) ?? []);
  return picked.length > 0 ? picked : all.filter(isCurve).slice(0, USUALLY_SHOWN);
}

export function CurveChart({ series, choices }: { series: Series; choices: CurveChoices }): ReactElement {
  const { name } = series;
  const { isLog, smoothing = 0 } = choices;
  const axis = choices.axis && series.positions[choices.axis] ? choices.axis : series.axis;
  const points = pointsOf(series, axis);
  const [x = 0, y = null] = points.at(-1) ?? [];
  const line: PlotLine = { label: name, color: colorAt(0), points };
  const lines: PlotLine[] =
    smoothing > 0
      ? [
          { ...line, weight: 'faint' },
          { ...line, label: `${name}, smoothed`, points: smoothed(points, smoothing) },
        ]
      : [line];
  return (
    <PlotBox title={name} figure={`${formatNumber(y)} at ${AXIS_NAMES[axis]} ${formatNumber(x)}`}>
      <Plot label={`Curve of ${name}`} lines={lines} x={{ name: AXIS_NAMES[axis] }} y={{ isLog }} />
    </PlotBox>
  );
}

export function CurveCharts({
  jobName,
  query,
}: {
  jobName: string;
  query: UseQueryResult<JobCurves>;
}): ReactElement {
  const [choices, change] = useCurveChoices(jobName);
  const failure = failureOf(query);
  const { series = [], notice = null } = (!failure && query.data) || {};
  const shown = shownSeries(series, choices);
  const nothing = choices.pattern
    ? 'No line of its log fits your pattern. Change or clear it under Options.'
    : 'No number in its log has changed yet. If Jobdeck misses some, give a pattern under Options.';
  return (
    <>
      <Group gap={8} wrap="nowrap" align="flex-start">
        <MultiSelect
          size="xs"
          flex={1}
          searchable
          aria-label="Series"
          placeholder={shown.length === 0 ? 'Series' : undefined}
          data={series.map(({ name }) => name)}
          value={shown.map(({ name }) => name)}
          onChange={(names) => change({ names })}
        />
        <CurveControls
          choices={choices}
          change={change}
          axes={AXES.filter((axis) => shown.some(({ positions }) => positions[axis]))}
        />
      </Group>
      {failure && <FailureNotice failure={failure} />}
      {(notice ?? shown.length === 0) && !failure && (
        <p className="muted">{query.data ? (notice ?? nothing) : 'Reading the log…'}</p>
      )}
      <div className="plot-grid">
        {shown.map((one) => (
          <CurveChart key={one.name} series={one} choices={choices} />
        ))}
      </div>
    </>
  );
}
