// What a job ran: its snapshot, its script, and how it was submitted.
import { Button, Group, Menu, Spoiler } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { ArchiveRestore, GitCompare } from 'lucide-react';
import type { ReactElement } from 'react';
import { plural } from '../../shared/format/words.ts';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type CodeSnapshot, describeAmount, describeCommit } from '../../shared/model/code.ts';
import type { CodeRequest } from '../../shared/model/code-request.ts';
import { type JobDetails, jobNumber } from '../../shared/model/job.ts';
import { showDiff } from '../code/diff-dialog.tsx';
import { CHANGE_LABELS } from '../code/file-lines.tsx';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from '../files/file-picker.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { attempt, Notice } from '../ui/notice.tsx';

const MAX_JOBS_OFFERED = 6;

async function restore({ id, name }: JobDetails): Promise<void> {
  const title = 'Restore the code into a new folder in';
  const [parent] = await pickPaths({
    cluster: LOCAL_CLUSTER,
    choose: 'folder',
    title,
    confirmLabel: 'Restore here',
  });
  if (!parent) return;
  const { files, folder } = await api.restoreCode({
    version: id,
    folder: `${parent}/${name.replace(/[^\p{L}\p{N}_-]+/gu, '_')}-${id}`,
  });
  notifications.show({
    message: `Restored ${plural(files, 'file')} to ${folder}.`,
    closeButtonProps: { 'aria-label': 'Close' },
  });
}

/** Its own earlier versions, and the jobs of its name that were submitted nearest to it. */
function CompareItems({ id, name, versions }: JobDetails): ReactElement {
  const distance = (other: { id: string }): number => Math.abs(jobNumber(other.id) - jobNumber(id));
  const others = [...useJobs((state) => state.jobs).values()]
    .filter((other) => other.id !== id && other.origin === 'jobdeck' && other.name === name)
    .toSorted((a, b) => distance(a) - distance(b))
    .slice(0, MAX_JOBS_OFFERED)
    .toSorted((a, b) => jobNumber(b.id) - jobNumber(a.id));
  return (
    <>
      <Menu.Item onClick={() => showDiff({ from: id })}>The files as they are now</Menu.Item>
      {versions.slice(0, -1).map((version) => (
        <Menu.Item key={version.name} onClick={() => showDiff({ from: version.name, to: id })}>
          {version.name} <span className="muted">before a rerun with the current code</span>
        </Menu.Item>
      ))}
      {others.map((other) => (
        <Menu.Item
          key={other.id}
          onClick={() =>
            showDiff(
              jobNumber(other.id) < jobNumber(id) ? { from: other.id, to: id } : { from: id, to: other.id },
            )
          }
        >
          {other.id}{' '}
          <span className="muted">{other.code ? describeCommit(other.code) : 'without a snapshot'}</span>
        </Menu.Item>
      ))}
      <Menu.Label>For any other job, tick both in the table.</Menu.Label>
    </>
  );
}

function Snapshot({
  snapshot,
  code,
  cluster,
}: {
  snapshot: CodeSnapshot;
  code: CodeRequest;
  cluster: string;
}): ReactElement {
  const { commit, branch, uncommitted, uncommittedCount, notes } = snapshot;
  return (
    <>
      <dl className="facts">
        <dt>Project</dt>
        <dd>
          <code>{code.folder}</code>{' '}
          {code.side === 'cluster' && <span className="muted">on {clusterLabel(cluster)}</span>}
        </dd>
        <dt>Commit</dt>
        <dd>
          {commit ? <code>{commit.slice(0, 12)}</code> : branch ? 'None yet' : 'Not in git'}
          {branch && ` on ${branch}`}
          {commit && uncommittedCount === 0 && ', with no changes'}
        </dd>
        <dt>Snapshot</dt>
        <dd>
          {describeAmount(snapshot)}
          {code.links.length > 0 &&
            `, and ${code.links.length === 1 ? 'a link' : 'links'} to ${code.links.join(', ')}`}
        </dd>
      </dl>
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {uncommittedCount > 0 && (
        <section className="code-block" aria-label="Uncommitted changes">
          <div>
            <h3>{plural(uncommittedCount, 'uncommitted change')}</h3>
          </div>
          <Spoiler maxHeight={140} showLabel="Show all" hideLabel="Show fewer" className="code-spoiler">
            <ul className="code-list">
              {uncommitted.map(({ path, status }) => (
                <li key={status + path}>
                  <span className="muted">{CHANGE_LABELS[status]}</span> <code>{path}</code>
                </li>
              ))}
              {uncommittedCount > uncommitted.length && (
                <li>And {(uncommittedCount - uncommitted.length).toLocaleString('en')} more</li>
              )}
            </ul>
          </Spoiler>
        </section>
      )}
    </>
  );
}

export function CodePage({ details }: { details: JobDetails }): ReactElement {
  const { request, command, wrapper, versions, cluster } = details;
  const snapshot = versions.at(-1)?.snapshot;
  return (
    <>
      <Group gap={6}>
        <Menu position="bottom-start" shadow="md">
          <Menu.Target>
            <Button size="xs" variant="default" leftSection={<GitCompare size={13} aria-hidden />}>
              Compare with…
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <CompareItems {...details} />
          </Menu.Dropdown>
        </Menu>
        {snapshot && (
          <Button
            size="xs"
            variant="default"
            leftSection={<ArchiveRestore size={13} aria-hidden />}
            onClick={() => attempt(restore(details))}
          >
            Restore to a folder…
          </Button>
        )}
      </Group>
      {snapshot && request?.code && <Snapshot snapshot={snapshot} code={request.code} cluster={cluster} />}
      {request && <CodeBlock title="Script" text={request.script} />}
      {command && <CodeBlock title="Submit command" text={command} />}
      {wrapper && <CodeBlock title="Wrapper" text={wrapper} />}
    </>
  );
}
