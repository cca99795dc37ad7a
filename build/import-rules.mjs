// What each folder of the source may import, besides its own files. The linter denies everything else.
// A folder may name only folders that stand below it in its list, so there can be no cycle.

/** @typedef {{ folders?: string[], packages?: string[] }} Allowed */

/** These do no I/O, so any code on Node may use them. */
const PURE_NODE = ['node:buffer', 'node:events', 'node:path', 'node:util', 'node:zlib', 'zod'];
const TIMERS = ['node:timers/promises', 'p-timeout', 'p-queue'];
const FILES = [
  'node:fs',
  'node:fs/promises',
  'node:os',
  'node:stream',
  'node:stream/consumers',
  'node:crypto',
];
const THREADS = ['node:worker_threads', 'birpc'];

/** @type {Record<string, Allowed>} */
const ELECTRON = {
  desktop: {
    folders: ['host', 'tray', 'connection', 'store', 'support'],
    packages: ['electron', 'node:worker_threads', ...FILES, ...TIMERS],
  },
  cli: {
    folders: [
      'web',
      'host',
      'projects',
      'scripts',
      'sheets',
      'schedulers',
      'connection',
      'store',
      'support',
      'threads',
    ],
    packages: [
      '@electron/get',
      'commander',
      'open',
      'ws',
      'node:child_process',
      'node:module',
      'node:readline/promises',
      'node:url',
      'node:v8',
      ...THREADS,
      ...FILES,
      ...TIMERS,
    ],
  },
  web: { folders: ['host'], packages: ['sirv', 'ws', 'open', 'node:http', 'node:net', 'node:url', ...FILES] },
  host: {
    folders: ['tray', 'engine', 'connection', 'store', 'support', 'threads'],
    packages: [
      'ws',
      'node:child_process',
      'node:diagnostics_channel',
      'node:http',
      'node:net',
      'node:v8',
      ...FILES,
      ...TIMERS,
      ...THREADS,
    ],
  },
  tray: { folders: ['engine'] },
  engine: {
    folders: [
      'places',
      'shells',
      'sessions',
      'workflows',
      'projects',
      'yaml',
      'notifications',
      'pipelines',
      'allocations',
      'disk',
      'reports',
      'submission',
      'alerts',
      'lifecycle',
      'monitor',
      'metrics',
      'usage',
      'diagnosis',
      'files',
      'logs',
      'scripts',
      'templates',
      'code',
      'transfer',
      'sheets',
      'jobs',
      'queries',
      'schedulers',
      'connection',
      'store',
      'support',
    ],
    packages: ['birpc', ...TIMERS],
  },
  places: {
    folders: ['submission', 'monitor', 'scripts', 'jobs', 'schedulers', 'connection', 'store'],
    packages: TIMERS,
  },
  shells: { folders: ['sessions', 'jobs', 'connection'] },
  workflows: {
    folders: [
      'yaml',
      'submission',
      'monitor',
      'scripts',
      'code',
      'transfer',
      'sheets',
      'jobs',
      'schedulers',
      'store',
      'threads',
    ],
    packages: [...FILES, ...TIMERS, ...THREADS],
  },
  projects: { folders: ['yaml', 'transfer', 'jobs', 'store'], packages: ['yaml', ...FILES] },
  yaml: { packages: ['yaml', 'leven'] },
  submission: {
    folders: [
      'alerts',
      'sessions',
      'lifecycle',
      'monitor',
      'metrics',
      'usage',
      'logs',
      'scripts',
      'code',
      'transfer',
      'sheets',
      'jobs',
      'queries',
      'schedulers',
      'connection',
      'store',
    ],
    packages: ['node:crypto', 'node:os', ...TIMERS],
  },
  alerts: {
    folders: ['notifications', 'pipelines', 'logs', 'jobs', 'schedulers', 'store'],
    packages: ['node:http', 'node:https', 'strip-ansi'],
  },
  notifications: { folders: ['pipelines', 'jobs', 'store'] },
  allocations: { folders: ['reports', 'jobs', 'queries', 'schedulers', 'store'] },
  disk: { folders: ['jobs', 'queries', 'store'] },
  reports: { folders: ['jobs', 'store'], packages: TIMERS },
  pipelines: { folders: ['monitor', 'jobs', 'queries', 'store'], packages: TIMERS },
  sessions: {
    folders: ['jobs', 'connection', 'store'],
    packages: ['node:crypto', 'node:http', 'node:net', ...TIMERS],
  },
  lifecycle: {
    folders: ['monitor', 'metrics', 'logs', 'jobs', 'queries', 'schedulers', 'store'],
    packages: TIMERS,
  },
  monitor: { folders: ['jobs', 'queries', 'schedulers', 'store'], packages: TIMERS },
  metrics: {
    folders: ['usage', 'logs', 'jobs', 'queries', 'store'],
    packages: ['node:crypto', 'strip-ansi'],
  },
  usage: { folders: ['jobs', 'schedulers', 'store'] },
  diagnosis: { folders: ['logs', 'jobs', 'store'], packages: ['strip-ansi'] },
  files: {
    folders: ['logs', 'transfer', 'jobs', 'connection', 'store'],
    packages: ['node:crypto', 'node:stream', 'p-queue'],
  },
  logs: { folders: ['jobs', 'connection', 'store'] },
  scripts: { folders: ['schedulers'] },
  templates: {},
  code: {
    folders: ['transfer', 'jobs', 'store', 'threads'],
    packages: ['diff', 'ignore', 'tar', 'node:child_process', ...FILES],
  },
  transfer: { folders: ['connection', 'store', 'threads'], packages: [...FILES, ...TIMERS] },
  sheets: {
    folders: ['threads'],
    packages: ['fflate', 'papaparse', 'saxen', ...FILES, ...THREADS],
  },
  jobs: { folders: ['schedulers', 'connection', 'store'] },
  queries: {},
  schedulers: { packages: ['fast-xml-parser'] },
  connection: { packages: ['ssh2', 'node:child_process', 'node:net', ...FILES, ...TIMERS] },
  store: { packages: ['better-sqlite3', 'node:module', ...FILES, ...TIMERS, ...THREADS] },
  support: { packages: ['semver', 'node:worker_threads', ...FILES] },
  threads: { packages: ['node:v8', ...THREADS, ...TIMERS] },
};

const REACT = ['react', 'react-dom', 'zustand', 'zod', 'lucide-react', '@mantine', '@tanstack'];
const EDITOR = ['@codemirror', '@lezer'];
/** Every feature may use these. */
const BASICS = ['navigation', 'engine', 'ui'];

/** @type {Record<string, Allowed>} */
const RENDERER = {
  '.': { folders: ['shell', 'prompts', ...BASICS], packages: ['@fontsource-variable'] },
  shell: {
    folders: [
      'overview',
      'compare',
      'capacity',
      'job-list',
      'pipelines',
      'charts',
      'workflows',
      'history',
      'notifications',
      'palette',
      'sessions',
      'terminal',
      'submit',
      'allocations',
      'jobs',
      'code',
      'files',
      'activity',
      'clusters',
      'settings',
      'prompts',
      'support',
      ...BASICS,
    ],
  },
  overview: {
    folders: ['charts', 'history', 'job-details', 'allocations', 'jobs', 'plots', 'clusters', ...BASICS],
    packages: ['recharts'],
  },
  compare: { folders: ['job-details', 'curves', 'jobs', 'code', 'plots', ...BASICS] },
  capacity: { folders: ['job-list', 'charts', 'jobs', 'clusters', ...BASICS] },
  'job-list': {
    folders: ['pipelines', 'history', 'job-details', 'submit', 'jobs', 'clusters', ...BASICS],
    packages: ['recharts'],
  },
  charts: {
    folders: ['history', 'job-details', 'jobs', 'plots', 'clusters', ...BASICS],
    packages: ['recharts'],
  },
  workflows: {
    folders: ['job-details', 'logs', 'submit', 'jobs', 'files', 'clusters', ...BASICS],
    packages: ['@xyflow', '@dagrejs', 'yaml', 'recharts', 'strip-ansi', ...EDITOR],
  },
  history: { folders: ['job-details', 'jobs', 'clusters', ...BASICS] },
  'job-details': {
    folders: [
      'diagnosis',
      'pipelines',
      'tasks',
      'logs',
      'usage',
      'curves',
      'sessions',
      'submit',
      'jobs',
      'code',
      'files',
      'terminal',
      'clusters',
      ...BASICS,
    ],
  },
  notifications: { folders: ['palette', 'jobs', ...BASICS] },
  sessions: { folders: ['submit', 'jobs', 'files', 'terminal', 'clusters', ...BASICS] },
  palette: {
    folders: ['pipelines', 'submit', 'jobs', 'files', 'terminal', 'clusters', 'support', ...BASICS],
  },
  pipelines: { folders: ['jobs', 'files', 'viewer', 'clusters', ...BASICS] },
  diagnosis: { folders: ['submit', 'allocations', 'jobs', 'clusters', ...BASICS] },
  tasks: { folders: ['jobs', ...BASICS] },
  usage: { folders: ['plots', ...BASICS] },
  curves: { folders: ['jobs', 'plots', ...BASICS] },
  submit: { folders: ['allocations', 'jobs', 'files', 'clusters', ...BASICS], packages: EDITOR },
  allocations: { folders: ['clusters', ...BASICS] },
  jobs: { folders: ['code', 'clusters', ...BASICS] },
  code: { folders: BASICS },
  files: { folders: ['viewer', 'terminal', 'clusters', ...BASICS] },
  viewer: { folders: ['logs', ...BASICS], packages: ['pdfjs-dist', ...EDITOR] },
  logs: { folders: BASICS, packages: ['strip-ansi'] },
  terminal: { folders: ['clusters', ...BASICS], packages: ['@xterm'] },
  activity: { folders: ['clusters', ...BASICS], packages: ['recharts'] },
  plots: { packages: ['recharts'] },
  clusters: { folders: BASICS },
  settings: { folders: BASICS },
  prompts: { folders: BASICS },
  support: { folders: BASICS },
  navigation: {},
  engine: { folders: ['ui'] },
  ui: { packages: EDITOR },
};

/** @type {Record<string, Allowed>} */
const SHARED = {
  api: { folders: ['model', 'format'], packages: ['birpc'] },
  model: { folders: ['format'] },
  format: { packages: ['papaparse'] },
};

/** By top folder: its folders, and what all of them may import. Any of them may import `shared/`.
 * @type {Record<string, { folders: Record<string, Allowed>, packages: string[] }>} */
export const IMPORT_RULES = {
  electron: { folders: ELECTRON, packages: PURE_NODE },
  renderer: { folders: RENDERER, packages: REACT },
  shared: { folders: SHARED, packages: ['zod'] },
};
