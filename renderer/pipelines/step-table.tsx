import { Lightbulb } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import {
  describeAdvice,
  describeProgress,
  type PipelineStep,
  type StepAdvice,
} from '../../shared/model/pipeline.ts';
import { formatShare } from '../../shared/model/usage.ts';
import { ProgressBar, progressOf, shortName } from './pipeline-parts.tsx';

function Figure({
  amount,
  format,
}: {
  amount: number | null;
  format: (amount: number) => string;
}): ReactElement {
  return (
    <td className="numeric">
      {amount === null ? (
        <span className="muted" title="Not measured">
          n/a
        </span>
      ) : (
        format(amount)
      )}
    </td>
  );
}

function Step({ step, advice }: { step: PipelineStep; advice: StepAdvice | undefined }): ReactElement {
  const changes = advice ? describeAdvice(step, advice) : [];
  const progress = progressOf(step);
  return (
    <tbody>
      <tr>
        <th scope="row" title={step.name}>
          <div className="clipped">{shortName(step.name)}</div>
          <span className="with-task-bar numeric muted">
            <ProgressBar {...progress} />
            <span className="clipped">
              {describeProgress(progress)}
              {step.retries > 0 && ` · ${step.retries.toLocaleString()} retried`}
            </span>
          </span>
        </th>
        {step.jobIds.length === 0 ? (
          <td colSpan={4} className="muted">
            {step.isLocal ? 'A local rule, with no job' : 'No job'}
          </td>
        ) : (
          <>
            <Figure amount={step.meanSeconds} format={formatDuration} />
            <Figure amount={step.longestSeconds} format={formatDuration} />
            <Figure amount={step.cpuEfficiency} format={formatShare} />
            <Figure amount={step.peakMemoryMb} format={formatMegabytes} />
          </>
        )}
      </tr>
      {changes.length > 0 && (
        <tr>
          <td colSpan={5} className="step-advice">
            <Lightbulb size={12} aria-hidden /> Ask for {changes.join(', and ')}.
          </td>
        </tr>
      )}
    </tbody>
  );
}

export function StepTable({ steps, advice }: { steps: PipelineStep[]; advice: StepAdvice[] }): ReactElement {
  return (
    <table className="step-table" aria-label="Steps">
      <thead>
        <tr>
          {['Step', 'Mean time', 'Longest', 'CPU use', 'Peak memory'].map((title) => (
            <th key={title} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      {steps.map((step) => (
        <Step key={step.name} step={step} advice={advice.find((one) => one.step === step.name)} />
      ))}
    </table>
  );
}
