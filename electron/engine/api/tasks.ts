import type { Handlers } from '../../../shared/api/contract.ts';
import type { taskContract } from '../../../shared/api/tasks.ts';
import { taskNamed } from '../../jobs/task-list.ts';
import type { MetricsReader } from '../../metrics/metrics-reader.ts';
import { taskPage, tasksCsv } from '../../metrics/task-table.ts';
import { listWorksheets, readSheet } from '../../sheets/sheet.ts';
import type { JobRecord } from '../../store/records.ts';
import type { CallContext } from './context.ts';

export function taskCalls({ clusters, repository }: CallContext): Pick<Handlers, keyof typeof taskContract> {
  const withMetrics = (id: string): [JobRecord, MetricsReader] => {
    const job = repository.require(id);
    return [job, clusters.get(job.cluster).metrics];
  };
  return {
    readSheet: ({ fileName, base64, worksheet }) =>
      readSheet(Buffer.from(base64, 'base64'), fileName, {
        name: worksheet,
        how: 'Choose one under Worksheet.',
      }),
    listWorksheets: ({ fileName, base64 }) => listWorksheets(Buffer.from(base64, 'base64'), fileName),
    listTasks: ({ id, offset, ...choice }) => taskPage(...withMetrics(id), choice, offset),
    findTask: ({ id, taskId }) => taskNamed(repository.require(id), taskId),
    exportTasks: ({ id, ...choice }) => tasksCsv(...withMetrics(id), choice),
  };
}
