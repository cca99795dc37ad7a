import { Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { FileCode, FolderOpen, Plus, Workflow } from 'lucide-react';
import type { ReactElement } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { describeCounts, type RunSummary } from '../../shared/model/workflow.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { attempt, FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { editWorkflow, isUnsaved, newWorkflow, openWorkflow, useEditor } from './editor-store.ts';
import { Badge, StepBar } from './task-looks.tsx';
import { runQuery } from './run-query.ts';
import { showWorkflowPage } from '../navigation/navigation-store.ts';

const MAX_FILES = 8;

const HEADER = (
  <>
    <th style={{ width: '20%' }}>Workflow</th>
    <th style={{ width: 124 }}>State</th>
    <th>Tasks</th>
    <th style={{ width: '14%' }}>Cluster</th>
    <th style={{ width: 112 }}>Started</th>
    <th style={{ width: 76 }} className="right">
      Took
    </th>
  </>
);

function renderRun({
  id,
  name,
  path,
  state,
  counts,
  reused,
  cluster,
  startedAt,
  endedAt,
}: RunSummary): ReactElement {
  return (
    <tr key={id} onClick={() => showWorkflowPage({ kind: 'run', id })}>
      <td title={path}>
        <span className="muted numeric">{id}</span>{' '}
        <button type="button" className="plain-button run-name">
          {name}
        </button>
      </td>
      <td>
        <Badge state={state} />
      </td>
      <td className="numeric run-counts" title={describeCounts(counts, reused)}>
        <StepBar counts={counts} /> {describeCounts(counts, reused)}
      </td>
      <td>{clusterLabel(cluster)}</td>
      <td className="muted numeric" title={fullTime(startedAt)}>
        {shortTime(startedAt)}
      </td>
      <td className="muted numeric right">
        {endedAt ? formatDuration((Date.parse(endedAt) - Date.parse(startedAt)) / 1000) : '–'}
      </td>
    </tr>
  );
}

export function ListPage(): ReactElement {
  const query = useQuery(runQuery(['listRuns'], (revision) => api.listRuns({ revision })));
  const runs = query.data?.runs;
  const failure = failureOf(query);
  const { recent, drafts } = useEditor();
  const unsaved = Object.keys(drafts).filter((path) => isUnsaved(drafts[path]!));
  const files = [...new Set([...unsaved, ...recent, ...(runs?.map(({ path }) => path) ?? [])])].slice(
    0,
    Math.max(MAX_FILES, unsaved.length),
  );
  return (
    <div className="view">
      <header className="view-header">
        <h1>Workflows</h1>
        <Button
          size="xs"
          variant="default"
          leftSection={<FolderOpen size={14} aria-hidden />}
          onClick={() => attempt(openWorkflow())}
        >
          Open a file…
        </Button>
        <Button size="xs" leftSection={<Plus size={14} aria-hidden />} onClick={() => attempt(newWorkflow())}>
          New workflow…
        </Button>
      </header>
      {failure && <FailureNotice failure={failure} />}
      {files.length > 0 && (
        <Group gap={6} component="nav" aria-label="Recent files">
          {files.map((path) => (
            <Button
              key={path}
              size="compact-sm"
              fw={500}
              variant="default"
              title={path}
              leftSection={<FileCode size={14} aria-hidden />}
              onClick={() => attempt(editWorkflow(path))}
            >
              {path.split(/[\\/]/).slice(-2).join('/')}
              {unsaved.includes(path) && ' (not saved)'}
            </Button>
          ))}
        </Group>
      )}
      <section className="card run-list">
        {!runs ? (
          <Placeholder />
        ) : runs.length > 0 ? (
          <VirtualTable label="Runs" header={HEADER} rows={runs} renderRow={renderRun} />
        ) : (
          <Placeholder
            Icon={Workflow}
            title="No workflow has run yet"
            text="A workflow is a short YAML file that says which of your scripts needs which. Each sample moves on by itself, and a second run does only what has changed."
          />
        )}
      </section>
    </div>
  );
}
