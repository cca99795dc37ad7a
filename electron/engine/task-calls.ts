import type { Handlers } from '../../shared/contract.ts';
import type { taskContract } from '../../shared/tasks.ts';
import { taskPage, tasksCsv } from '../monitor/task-list.ts';
import { readSheet } from '../sheets/sheet.ts';
import type { CallContext } from './call-context.ts';

export function taskCalls({ ledger }: CallContext): Pick<Handlers, keyof typeof taskContract> {
  return {
    readSheet: ({ fileName, base64 }) => readSheet(Buffer.from(base64, 'base64'), fileName),
    listTasks: ({ id, filter, offset }) => taskPage(ledger.require(id), filter, offset),
    exportTasks: ({ id, filter }) => tasksCsv(ledger.require(id), filter),
  };
}
