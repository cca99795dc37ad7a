import './compare.css';
import { Button, NativeSelect, SegmentedControl } from '@mantine/core';
import { ArrowLeft, Download, GitCompare, Trophy } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { formatNumber } from '../../shared/format/number.ts';
import { plural } from '../../shared/format/words.ts';
import { type Comparison, comparisonCsv, isSeed } from '../../shared/model/comparison.ts';
import { isFinal } from '../../shared/model/job.ts';
import { showDiff } from '../code/diff-dialog.tsx';
import type { CurveChoices } from '../curves/curve-choices.ts';
import { CurveControls } from '../curves/curve-controls.tsx';
import { rankingOf, useComparison } from '../curves/use-comparison.ts';
import { failureOf } from '../engine/queries.ts';
import { WithDetails } from '../job-details/with-details.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { type Compared, showView, useNavigation } from '../navigation/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { saveFile } from '../ui/save-file.ts';
import { AgainstParameter, Overlay } from './compare-charts.tsx';
import { type CompareRow, describeRow, type Ranking, rowsOf } from './compare-rows.ts';
import { CompareTable } from './compare-table.tsx';
import { colorsOf } from './run-colors.ts';

function Best({ rows, ranking }: { rows: CompareRow[]; ranking: Ranking }): ReactElement {
  const best = rows.filter(({ isBest }) => isBest);
  const [first] = best;
  if (!first) return <p className="compare-best muted">No run has a better {ranking.name} than another.</p>;
  const isLive = rows.some(({ runs }) => runs.some(({ state }) => !isFinal(state)));
  const text = describeRow(first) + (best.length > 1 ? `, and ${plural(best.length - 1, 'other')}` : '');
  return (
    <output className="compare-best numeric" aria-label="The best">
      <Trophy size={15} aria-hidden />
      <b>
        {formatNumber(first.score)}
        {isLive && ' so far'}
      </b>{' '}
      <span className="clipped" title={text}>
        {text}
      </span>
    </output>
  );
}

interface BodyProps {
  compared: Compared;
  comparison: Comparison;
  choices: CurveChoices;
  change: (change: CurveChoices) => void;
}

function Body({ compared, comparison, choices, change }: BodyProps): ReactElement {
  const { parameters } = comparison;
  const { names, name, goal } = rankingOf(comparison, choices);
  const over = parameters.find((parameter) => parameter === choices.over);
  const others = parameters.filter((parameter) => parameter !== over);
  const parameter =
    others.find((one) => one === choices.against) ?? others.find((one) => !isSeed(one)) ?? others[0];
  const ranking = useMemo(() => ({ name, goal, over }), [name, goal, over]);
  const rows = useMemo(() => rowsOf(comparison, ranking), [comparison, ranking]);
  const colors = useMemo(() => colorsOf(comparison, parameter), [comparison, parameter]);
  const charts = { comparison, rows, colors, ranking, choices, change };
  return (
    <div className="compare-body">
      {name !== undefined && (
        <div className="compare-bar">
          <NativeSelect
            size="xs"
            aria-label="Rank by"
            data={names}
            value={name}
            onChange={({ currentTarget }) =>
              change({ rankedBy: currentTarget.value, goal: undefined, overlaid: undefined })
            }
          />
          <SegmentedControl
            className="page-switch"
            size="xs"
            aria-label="The best is the"
            data={[
              { value: 'lowest', label: 'Lowest' },
              { value: 'highest', label: 'Highest' },
            ]}
            value={goal}
            onChange={(chosen) => change({ rankedBy: name, goal: chosen })}
          />
          {parameters.length > 0 && (
            <NativeSelect
              size="xs"
              aria-label="Mean over"
              data={[
                { value: '', label: 'Each run' },
                ...parameters
                  .toSorted((a, b) => Number(isSeed(b)) - Number(isSeed(a)))
                  .map((one) => ({ value: one, label: `Mean over ${one}` })),
              ]}
              value={over ?? ''}
              onChange={({ currentTarget }) => change({ over: currentTarget.value || undefined })}
            />
          )}
          <Best rows={rows} ranking={ranking} />
        </div>
      )}
      <div className="compare-charts">
        <Overlay {...charts} compared={compared} />
        <AgainstParameter {...charts} parameter={parameter} />
      </div>
      <CompareTable comparison={comparison} rows={rows} ranking={ranking} colors={colors} />
    </div>
  );
}

export function CompareView(): ReactElement {
  const compared = useNavigation((state) => state.compared);
  const { query, choices, change } = useComparison(compared);
  const failure = failureOf(query);
  const comparison = failure ? undefined : query.data;
  const known = useJobs((state) => state.jobs);
  const jobs = compared.ids.flatMap((id) => known.get(id) ?? []);
  const names = [...new Set(jobs.map(({ name }) => name))].join(', ');
  const isPair = compared.ids.length === 2 && jobs.every(({ origin }) => origin === 'jobdeck');
  const [from = '', to] = compared.ids.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Compare</h1>
          <p className="muted clipped numeric">
            {[comparison && plural(comparison.runs.length, 'run'), names, compared.filter?.where?.join(' ')]
              .filter(Boolean)
              .join(' · ')}
          </p>
        </div>
        {failure && choices.pattern && <CurveControls choices={choices} change={change} axes={[]} />}
        {isPair && (
          <Button
            size="xs"
            variant="default"
            leftSection={<GitCompare size={13} aria-hidden />}
            onClick={() => showDiff({ from, to })}
          >
            Compare code
          </Button>
        )}
        <Button
          size="xs"
          variant="default"
          leftSection={<Download size={13} aria-hidden />}
          disabled={!comparison}
          onClick={() => saveFile('comparison.csv', `\uFEFF${comparisonCsv(comparison!)}`)}
        >
          Export CSV
        </Button>
        <IconButton framed Icon={ArrowLeft} label="Back to the jobs" onClick={() => showView('jobs')} />
      </header>
      {failure && <FailureNotice failure={failure} />}
      {comparison?.notice && <Notice tone="warn">{comparison.notice}</Notice>}
      <WithDetails>
        {comparison ? (
          <Body {...{ compared, comparison, choices, change }} />
        ) : (
          <div className="view">{!failure && <Placeholder />}</div>
        )}
      </WithDetails>
    </div>
  );
}
