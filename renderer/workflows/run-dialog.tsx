import { Button, Checkbox, Group, Modal, NativeSelect, Stack } from '@mantine/core';
import { type ReactElement, useCallback, useMemo, useState } from 'react';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/cluster.ts';
import { type Failure, toFailure } from '../../shared/failure.ts';
import { lastName, someOf } from '../../shared/files.ts';
import { randomKey } from '../../shared/request.ts';
import { describeReasons, describeShare, type Forecast } from '../../shared/workflow.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { useEditor } from './editor-store.ts';
import { showPage } from './workflows-store.ts';

const TREATMENTS = [
  { value: '', label: 'If needed' },
  { value: 'force', label: 'Force' },
  { value: 'accept', label: 'Accept outputs' },
];

interface TableProps {
  forecast: Forecast;
  treatments: Map<string, string>;
  onTreat: (step: string, treatment: string) => void;
}

function ForecastTable({ forecast, treatments, onTreat }: TableProps): ReactElement {
  return (
    <div className="card forecast">
      <div className="scrolls">
        <table className="data-table" aria-label="What will run">
          <thead>
            <tr>
              <th style={{ width: '20%' }}>Step</th>
              <th style={{ width: '19%' }}>Runs</th>
              <th>Why</th>
              <th style={{ width: 150 }}>Run it</th>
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
                <td>
                  <NativeSelect
                    size="xs"
                    aria-label={`Run ${step.name}`}
                    data={TREATMENTS}
                    value={treatments.get(step.name) ?? ''}
                    onChange={({ target }) => onTreat(step.name, target.value)}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

/** Shows a dry run, and starts the run. */
export function RunDialog({ path, onClose }: { path: string; onClose: () => void }): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const wanted = useEditor((state) => state.cluster);
  const { name: cluster = LOCAL_CLUSTER, scheduler } = clusters.find(({ name }) => name === wanted) ?? {};
  const [wantsDetach, setDetach] = useState(false);
  const [treatments, setTreatments] = useState(new Map<string, string>());
  const [key] = useState(randomKey);
  const [refusal, setRefusal] = useState<Failure | null>(null);
  const [isStarting, setStarting] = useState(false);
  const detach = wantsDetach && scheduler?.hasQueue === true;
  const options = useMemo(() => {
    const treated = (treatment: string): string[] =>
      [...treatments.keys()].filter((step) => treatments.get(step) === treatment);
    return { path, cluster, detach, force: treated('force'), accept: treated('accept') };
  }, [path, cluster, detach, treatments]);
  const { value, failure } = useAnswer(
    useCallback(async () => ({ options, forecast: await api.planWorkflow(options) }), [options]),
  );
  const forecast = value?.options.cluster === cluster ? value.forecast : null;

  const start = (): void => {
    setStarting(true);
    api.runWorkflow({ key, ...options }).then(
      ({ id }) => showPage({ kind: 'run', id }),
      (error: unknown) => {
        setRefusal(toFailure(error));
        setStarting(false);
      },
    );
  };
  const shown = failure ?? refusal;
  return (
    <Modal opened size={780} title={`Run ${lastName(path)}`} onClose={onClose}>
      <Stack gap="sm" className="run-dialog">
        <Group align="flex-end" gap="lg" wrap="nowrap">
          <NativeSelect
            label="Cluster"
            w={220}
            data={clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) }))}
            value={cluster}
            onChange={({ target }) => useEditor.setState({ cluster: target.value })}
          />
          {scheduler?.hasQueue && (
            <Checkbox
              label="Hand it all to the scheduler"
              description="It then finishes with Jobdeck closed."
              checked={detach}
              onChange={({ target }) => setDetach(target.checked)}
            />
          )}
        </Group>
        {shown && <FailureNotice failure={shown} />}
        {!forecast && !failure && <Placeholder text="Looking at what is there already…" />}
        {forecast && (
          <>
            <ForecastTable
              forecast={forecast}
              treatments={treatments}
              onTreat={(step, treatment) => setTreatments(new Map(treatments).set(step, treatment))}
            />
            {forecast.notices.length > 0 && <Notice tone="warn">{forecast.notices.join('\n')}</Notice>}
            <p className="muted">
              It runs in <code>{forecast.folder}</code>.
              {forecast.uploads.length > 0 &&
                ` Uploaded first, replacing what differs: ${someOf(forecast.uploads)}.`}
            </p>
          </>
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button disabled={value?.options !== options} loading={isStarting} onClick={start}>
            Run
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
