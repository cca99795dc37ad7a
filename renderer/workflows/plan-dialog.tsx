import { Button, Group, Modal, NativeSelect, Stack } from '@mantine/core';
import { useMutation, type UseQueryResult } from '@tanstack/react-query';
import { type ReactElement, type ReactNode, useState } from 'react';
import { toFailure } from '../../shared/model/failure.ts';
import { someOf } from '../../shared/format/words.ts';
import { randomKey } from '../../shared/model/request.ts';
import { describeReasons, describeShare, type Forecast, type Run } from '../../shared/model/workflow.ts';
import { failureOf } from '../engine/queries.ts';
import { showWorkflowPage } from '../navigation/navigation-store.ts';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { OtherChangesNotice } from './other-changes.tsx';

const TREATMENTS = [
  { value: '', label: 'If needed' },
  { value: 'force', label: 'Force' },
  { value: 'accept', label: 'Accept outputs' },
];

interface TableProps {
  forecast: Forecast;
  /** Without it, the plan cannot be changed. */
  choice?: { treatments: Map<string, string>; onTreat: (step: string, treatment: string) => void };
}

function ForecastTable({ forecast, choice }: TableProps): ReactElement {
  return (
    <div className="card forecast">
      <div className="scrolls">
        <table className="data-table" aria-label="What will run">
          <thead>
            <tr>
              <th style={{ width: '20%' }}>Step</th>
              <th style={{ width: '19%' }}>Runs</th>
              <th>Why</th>
              {choice && <th style={{ width: 150 }}>Run it</th>}
            </tr>
          </thead>
          <tbody>
            {forecast.steps.map((step) => (
              <tr key={step.name}>
                <td title={step.name}>
                  <b>{step.name}</b>
                </td>
                <td className="numeric">{describeShare(step)}</td>
                <td className="muted why">{describeReasons(step)}</td>
                {choice && (
                  <td>
                    <NativeSelect
                      size="xs"
                      aria-label={`Run ${step.name}`}
                      data={TREATMENTS}
                      value={choice.treatments.get(step.name) ?? ''}
                      onChange={({ target }) => choice.onTreat(step.name, target.value)}
                    />
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

interface DialogProps extends Pick<TableProps, 'choice'> {
  title: string;
  plan: UseQueryResult<Forecast>;
  start: (agreed: { key: string; expected: string }) => Promise<Run>;
  /** Asks for a plan in which these steps are forced. */
  onForce: (steps: string[]) => void;
  onClose: () => void;
  children?: ReactNode;
}

/** Shows a dry run, and starts just that. */
export function PlanDialog({
  title,
  plan,
  choice,
  start,
  onForce,
  onClose,
  children,
}: DialogProps): ReactElement {
  const [key] = useState(randomKey);
  const failure = failureOf(plan);
  const forecast = failure ? undefined : plan.data;
  const { mutate, error, isPending } = useMutation({
    mutationFn: (expected: string) => start({ key, expected }),
    onSuccess: ({ id }) => showWorkflowPage({ kind: 'run', id }),
    onError: () => void plan.refetch(),
  });
  const shown = failure ?? (error && toFailure(error));
  return (
    <Modal opened size={780} title={title} onClose={onClose}>
      <Stack gap="sm" className="run-dialog">
        {children}
        {shown && <FailureNotice failure={shown} />}
        {!forecast && !failure && <Placeholder text="Looking at what is there already…" />}
        {forecast && (
          <>
            <ForecastTable forecast={forecast} choice={choice} />
            {forecast.otherChanges && (
              <OtherChangesNotice
                changes={forecast.otherChanges}
                label="Run those steps again"
                onRerun={onForce}
              />
            )}
            {forecast.notices.length > 0 && <Notice tone="warn">{forecast.notices.join('\n')}</Notice>}
            <p className="muted">
              It runs in <code>{forecast.folder}</code>.
              {forecast.uploads.length > 0 && ` Sent first: ${someOf(forecast.uploads)}.`}
              {forecast.removals.length > 0 &&
                ` Removed there, as they are gone here: ${someOf(forecast.removals)}.`}
            </p>
          </>
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            disabled={!forecast || plan.isFetching}
            loading={isPending}
            onClick={() => forecast && mutate(forecast.digest)}
          >
            Run
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
