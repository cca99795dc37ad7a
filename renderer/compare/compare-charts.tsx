import { NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import { type ReactElement, type ReactNode, useMemo } from 'react';
import type { ComparedRun, Comparison } from '../../shared/model/comparison.ts';
import { smoothed } from '../../shared/model/curves.ts';
import type { CurveChoices } from '../curves/curve-choices.ts';
import { AXIS_NAMES, CurveControls } from '../curves/curve-controls.tsx';
import { engineQuery, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { type Compared, openJob } from '../navigation/navigation-store.ts';
import type { PlotLine } from '../plots/plot-marks.tsx';
import { Legend, LINE_COLORS, Plot, type PlotAxis } from '../plots/plot.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { type CompareRow, describeRow, parametersOf, type Ranking, rowsOf } from './compare-rows.ts';
import { levelsOf, type RunColors } from './run-colors.ts';

/** A parameter whose values span this factor, as learning rates do, gets a log scale. */
const WIDE_SPAN = 20;

function Card({
  title,
  controls,
  footer,
  children,
}: {
  title: string;
  controls: ReactNode;
  footer: ReactNode;
  children: ReactNode;
}): ReactElement {
  return (
    <section className="card compare-chart" aria-label={title}>
      <header>
        <h2 className="clipped">{title}</h2>
        {controls}
      </header>
      {children}
      <footer className="muted">{footer}</footer>
    </section>
  );
}

function asBest(line: PlotLine, { ofBest }: RunColors): PlotLine {
  return { ...line, color: ofBest ?? line.color, weight: 'bold' };
}

interface ChartProps {
  comparison: Comparison;
  rows: CompareRow[];
  colors: RunColors;
  ranking: Ranking;
  choices: CurveChoices;
  change: (change: CurveChoices) => void;
}

export function Overlay({
  compared,
  comparison,
  rows,
  colors,
  ranking,
  choices,
  change,
}: ChartProps & { compared: Compared }): ReactElement {
  const { curveNames } = comparison;
  const name = [choices.overlaid, ranking.name, ...curveNames].find(
    (one) => one !== undefined && curveNames.includes(one),
  );
  const { axis, pattern, isLog, smoothing = 0 } = choices;
  const query = useQuery({
    ...engineQuery('compareCurves', { ...compared, pattern, name: name ?? '', axis }),
    ...keepPreviousOf(compared.ids.join()),
    enabled: name !== undefined,
  });
  useRefetchOnChange(query, comparison);
  const { data } = query;
  const ofRuns = useMemo(() => {
    const byRun = new Map(data?.lines.map(({ id, task, points }) => [`${id} ${task}`, points]));
    return new Map(
      comparison.runs.map((run): [ComparedRun, PlotLine] => [
        run,
        {
          label: describeRow({ runs: [run], parameters: parametersOf(comparison, run) }),
          points: smoothed(byRun.get(`${run.id} ${run.task}`) ?? [], smoothing),
          color: colors.of(run),
          weight: comparison.runs.length > LINE_COLORS.length ? 'faint' : undefined,
          onPick: () => openJob(run.id, run.task),
        },
      ]),
    );
  }, [data, colors, smoothing, comparison]);
  const best = rows.flatMap(({ isBest, runs }) => (isBest ? runs : []));
  // Another ranking then draws only the best again.
  const plot = useMemo(
    () => data && { lines: [...ofRuns.values()], x: { name: AXIS_NAMES[data.axis] }, y: { isLog } },
    [data, ofRuns, isLog],
  );
  const controls = (
    <>
      {name !== undefined && (
        <NativeSelect
          size="xs"
          aria-label="Curve"
          data={curveNames}
          value={name}
          onChange={({ currentTarget }) => change({ overlaid: currentTarget.value })}
        />
      )}
      <CurveControls choices={choices} change={change} axes={data?.axes ?? []} />
    </>
  );
  return (
    <Card
      title="Curves"
      controls={controls}
      footer={name !== undefined && <Legend entries={colors.legend} />}
    >
      {name === undefined && (
        <Placeholder
          Icon={ChartLine}
          text="No number in their logs changes. You can give a pattern under Options."
        />
      )}
      {name !== undefined && plot && (
        <Plot
          label={`Curves of ${name}`}
          {...plot}
          highlights={best.map((run) => asBest(ofRuns.get(run)!, colors))}
        />
      )}
    </Card>
  );
}

/** Numbers stand where they are, and words side by side. */
function axisOver(
  parameter: string,
  levels: string[],
): { axis: PlotAxis; positionOf: (level: string) => number } {
  const numbers = levels.map((level) => (level.trim() === '' ? NaN : Number(level)));
  const common = { name: parameter, margin: 0.08 };
  if (numbers.every(Number.isFinite))
    return {
      axis: {
        ...common,
        isLog: numbers[0]! > 0 && numbers.at(-1)! / numbers[0]! >= WIDE_SPAN,
        ticks: levels.length <= 8 ? () => numbers : undefined,
      },
      positionOf: Number,
    };
  const format = (position: number): string => levels[position]?.slice(0, 16) || 'none';
  return {
    axis: {
      ...common,
      format,
      ticks: () => levels.map((_, position) => position),
      includes: [-0.3, levels.length - 0.7],
    },
    positionOf: (level) => levels.indexOf(level),
  };
}

export function AgainstParameter({
  comparison,
  rows,
  colors,
  ranking: { name, goal, over },
  parameter,
  choices,
  change,
}: ChartProps & { parameter: string | undefined }): ReactElement {
  const offered = [...(rows[0]?.parameters.keys() ?? [])];
  // Single runs have the same dots whichever way they are ranked. A mean's dot stands for its best run.
  const goalOfDots = over ? goal : 'lowest';
  const { plot, dotOf } = useMemo(() => {
    const { axis, positionOf } = axisOver(parameter ?? '', levelsOf(comparison, parameter));
    const toDot = (row: CompareRow): PlotLine => ({
      label: describeRow(row),
      points: [[positionOf(row.parameters.get(parameter ?? '') ?? ''), row.score]],
      spread: row.deviation ?? 0,
      color: colors.of(row.runs[0]!),
      onPick: () => openJob(row.runs[0]!.id, row.runs[0]!.task),
    });
    const lines = rowsOf(comparison, { name, over, goal: goalOfDots }).map(toDot);
    return { plot: { lines, x: axis, y: { isLog: choices.isLog, margin: 0.1 } }, dotOf: toDot };
  }, [comparison, name, over, goalOfDots, parameter, colors, choices.isLog]);
  const best = rows.filter(({ isBest }) => isBest).map((row) => asBest(dotOf(row), colors));
  const isDrawn = name !== undefined && parameter !== undefined;
  const controls = isDrawn && (
    <NativeSelect
      size="xs"
      aria-label="Parameter"
      data={offered}
      value={parameter}
      onChange={({ currentTarget }) => change({ against: currentTarget.value })}
    />
  );
  const meaning = rows.some(({ deviation }) => deviation !== null)
    ? 'Means, with one standard deviation each way'
    : 'A dot for each run';
  return (
    <Card
      title={isDrawn ? `${name} against` : 'Result against parameter'}
      controls={controls}
      footer={isDrawn && `${meaning}. The large one is the best.`}
    >
      {isDrawn ? (
        <Plot label={`${name} against ${parameter}`} {...plot} highlights={best} />
      ) : (
        <Placeholder
          Icon={ChartLine}
          text={
            name === undefined ? 'They have no numbers to draw yet.' : 'No parameter differs between them.'
          }
        />
      )}
    </Card>
  );
}
