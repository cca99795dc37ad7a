import './history.css';
import { Button, Group, Progress } from '@mantine/core';
import { CloudDownload } from 'lucide-react';
import { type ReactElement, type ReactNode, useRef } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { ImportStatus } from '../../shared/model/history.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { HeaderPopover } from '../jobs/display-menu.tsx';
import { useClock } from '../ui/clock.ts';
import { attempt } from '../ui/notice.tsx';
import { dateText, dayText, midnight } from './periods.ts';
import { useImports } from './use-history.ts';

const REACHES = [
  [30, '30 days'],
  [90, '90 days'],
  [365, 'A year'],
  [1826, '5 years'],
] as const;

function describe({ state, since, failure }: ImportStatus): string {
  if (state === 'unavailable') return 'It keeps no accounting, so history holds only what Jobdeck has seen.';
  const reach = since === null ? 'Nothing has been imported yet.' : `Complete back to ${dateText(since)}.`;
  if (state === 'idle') return reach;
  if (failure) return `${reach} The last slice failed and will be tried again: ${failure.message}`;
  return `${reach} ${state === 'importing' ? 'Importing more…' : 'It goes on once the cluster answers.'}`;
}

function ClusterImport({ status }: { status: ImportStatus }): ReactElement {
  const { cluster, state, since, wantedSince } = status;
  const tomorrow = useClock(({ now }) => midnight(-1, now));
  const isBusy = state === 'importing' || state === 'paused';
  const further = REACHES.filter(([days]) => midnight(days - 1, tomorrow - 1) < (wantedSince ?? Infinity));
  const section = useRef<HTMLElement>(null);
  const run = (call: Promise<null>): void => {
    // The button goes, and the keyboard must stay in the popover.
    section.current?.focus();
    attempt(call.then(() => invalidate('listImports')));
  };
  return (
    <section className="cluster-import" aria-label={clusterLabel(cluster)} ref={section} tabIndex={-1}>
      <h3>{clusterLabel(cluster)}</h3>
      <output className="muted">{describe(status)}</output>
      {isBusy && since !== null && wantedSince !== null && (
        <Progress
          size="sm"
          aria-label="Imported so far"
          value={Math.min(100, Math.round((100 * (tomorrow - since)) / (tomorrow - wantedSince)))}
        />
      )}
      {state !== 'unavailable' && (
        <Group gap={6}>
          {further.length > 0 && <span className="muted">Go back</span>}
          {further.map(([days, label]) => (
            <Button
              key={days}
              size="compact-xs"
              variant="default"
              onClick={() => run(api.importHistory({ cluster, days }))}
            >
              {label}
            </Button>
          ))}
          {isBusy && (
            <Button
              size="compact-xs"
              variant="default"
              ml="auto"
              onClick={() => run(api.stopImport({ cluster }))}
            >
              Stop
            </Button>
          )}
        </Group>
      )}
    </section>
  );
}

export function ImportMenu(): ReactNode {
  const imports = useImports();
  return (
    imports.length > 0 && (
      <HeaderPopover Icon={CloudDownload} label="Import">
        {() => (
          <>
            <p>
              Older jobs are read from each cluster’s accounting, a few days at a time and with rests between.
            </p>
            {imports.map((status) => (
              <ClusterImport key={status.cluster} status={status} />
            ))}
          </>
        )}
      </HeaderPopover>
    )
  );
}

/** Figures that may still grow must not pass for complete. */
export function useImportNote(periodStart = Infinity, only?: string): string | null {
  const imports = useImports().filter(({ cluster }) => (only ?? cluster) === cluster);
  const names = (test: (status: ImportStatus) => boolean): string =>
    imports
      .filter(test)
      .map(({ cluster }) => clusterLabel(cluster))
      .join(', ');
  const [importing, failing] = [
    names(({ state }) => state === 'importing'),
    names(({ failure }) => failure !== null),
  ];
  if (failing) return `the import from ${failing} is failing`;
  if (importing) return `still importing from ${importing}…`;
  const reach = Math.max(...imports.map(({ since, state }) => (state === 'unavailable' ? 0 : (since ?? 0))));
  return reach > periodStart ? `complete only from ${dayText(reach)}` : null;
}
