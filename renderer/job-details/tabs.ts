export type Tab = 'summary' | 'tasks' | 'charts' | 'log' | 'details';
