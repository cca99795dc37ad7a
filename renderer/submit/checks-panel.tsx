import { Button } from '@mantine/core';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import {
  type CheckReport,
  failureAsProblem,
  inOrder,
  type Problem,
  SEVERITIES,
} from '../../shared/model/script-check.ts';
import { plural } from '../../shared/format/words.ts';
import { shortTime, useClock } from '../ui/clock.ts';
import { WithCode } from '../ui/notice.tsx';
import { useChecks } from './checks-store.ts';
import { useCodePreview } from './code-preview.ts';
import { useDraft } from './draft-store.ts';
import { goToField } from './form-field.ts';
import { goToLine, replaceLine } from './script-editor.tsx';

const LOOKS = {
  error: { Icon: CircleAlert, tone: 'bad', noun: 'error' },
  warning: { Icon: TriangleAlert, tone: 'warn', noun: 'warning' },
  info: { Icon: Info, tone: 'active', noun: 'note' },
};

function Finding({ problem, canFix }: { problem: Problem; canFix: boolean }): ReactElement {
  const { line, severity, message, field, fix } = problem;
  const { Icon, tone, noun } = LOOKS[severity];
  const text = (
    <>
      {line && <span className="finding-line numeric">Line {line} </span>}
      <WithCode text={message} />
    </>
  );
  return (
    <li data-tone={tone}>
      <Icon size={15} aria-label={noun} />
      {line || field ? (
        <button
          type="button"
          className="plain-button"
          onClick={() => (line ? goToLine(line) : goToField(field!))}
        >
          {text}
        </button>
      ) : (
        <span>{text}</span>
      )}
      {line && fix !== undefined && (
        <Button
          size="compact-xs"
          variant="default"
          aria-label={`Fix line ${line}`}
          title={fix}
          disabled={!canFix}
          onClick={() => replaceLine(line, fix)}
        >
          Fix
        </Button>
      )}
    </li>
  );
}

function DryRunResult({
  trial,
  scheduler,
}: Pick<CheckReport, 'trial'> & { scheduler: SchedulerInfo }): ReactElement {
  const start = trial?.estimatedStartAt;
  const when = useClock(({ now }) => {
    if (!start) return '';
    const seconds = (Date.parse(start) - now) / 1000;
    return ` and expects it to start ${seconds < 60 ? 'at once' : `in ${formatDuration(seconds, 1)} (${shortTime(start)})`}`;
  });
  const Icon = trial ? CircleCheck : Info;
  return (
    <li data-tone={trial ? 'good' : 'active'}>
      <Icon size={15} aria-hidden />
      <span>
        {trial
          ? `${scheduler.label} would accept this job${when}.`
          : 'The folders were looked for. There is no dry run to go by.'}
      </span>
    </li>
  );
}

export function ChecksPanel({
  scheduler,
  costWarnings,
}: {
  scheduler: SchedulerInfo;
  costWarnings: string[];
}): ReactElement {
  const { problems: found, trial, checked, isFromCluster } = useChecks();
  const { failure } = useCodePreview();
  const problems = inOrder([
    ...(failure ? [failureAsProblem({ ...failure, field: 'code' }, 'folder')] : []),
    ...costWarnings.map((message): Problem => ({
      line: null,
      severity: 'warning',
      message,
      topic: 'request',
    })),
    ...found,
  ]);
  const isCurrent = useDraft(({ draft }) => draft.script === checked?.script);
  const counts = SEVERITIES.flatMap((severity) => {
    const count = problems.filter((problem) => problem.severity === severity).length;
    return count > 0 ? plural(count, LOOKS[severity].noun) : [];
  });
  const hasDryRun = isFromCluster && !problems.some(({ severity }) => severity === 'error');
  return (
    <section className="checks" aria-label="Checks">
      <header>
        <h2>Checks</h2>
        <output className="muted">{checked && (counts.join(', ') || 'No problems found')}</output>
      </header>
      {(hasDryRun || problems.length > 0) && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, also by keyboard
        <ul className="scrolls" tabIndex={0} aria-label="Findings">
          {hasDryRun && <DryRunResult trial={trial} scheduler={scheduler} />}
          {problems.map((problem, position) => (
            <Finding key={position} problem={problem} canFix={isCurrent} />
          ))}
        </ul>
      )}
    </section>
  );
}
