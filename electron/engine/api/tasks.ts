import type { Handlers } from '../../../shared/api/contract.ts';
import type { taskContract } from '../../../shared/api/tasks.ts';
import { taskPage, tasksCsv } from '../../jobs/task-list.ts';
import { listWorksheets, readSheet } from '../../sheets/sheet.ts';
import type { CallContext } from './context.ts';

export function taskCalls({ repository }: CallContext): Pick<Handlers, keyof typeof taskContract> {
  return {
    readSheet: ({ fileName, base64, worksheet }) =>
      readSheet(Buffer.from(base64, 'base64'), fileName, {
        name: worksheet,
        how: 'Choose one under Worksheet.',
      }),
    listWorksheets: ({ fileName, base64 }) => listWorksheets(Buffer.from(base64, 'base64'), fileName),
    listTasks: ({ id, filter, offset }) => taskPage(repository.require(id), filter, offset),
    exportTasks: ({ id, filter }) => tasksCsv(repository.require(id), filter),
  };
}
