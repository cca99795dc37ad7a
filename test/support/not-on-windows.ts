// Test files that take for granted a POSIX computer: its paths inside scripts, signals, file modes, `ps`, or
// `bash` on the PATH. Windows skips them. A new file runs there until it is listed.
const NEED_POSIX = [
  'e2e/{dashboard,desktop,everyday,form,logs,security,support,workflows}.spec.ts',
  'electron/cli/{commands,engine-client,form-commands,grants,projects,scripting,spellings,sweeps,workflows}.test.ts',
  'e2e/{alerts,allocations,viewer}.spec.ts',
  'electron/alerts/{alerts,claims,on-node}.test.ts',
  'electron/cli/app-commands.test.ts',
  'electron/code/{listing,snapshots}.test.ts',
  'electron/disk/replies.test.ts',
  'electron/projects/project-file.test.ts',
  'electron/connection/{remote-shell,ssh-config,terminal-environment}.test.ts',
  'electron/engine/{api/form,clusters}.test.ts',
  'electron/files/file-actions.test.ts',
  'electron/logs/logs.test.ts',
  'electron/places/places.test.ts',
  'electron/pipelines/{pipelines,templates}.test.ts',
  'electron/{metrics/reading,usage/sampler}.test.ts',
  'electron/schedulers/direct/jobs.test.ts',
  'electron/schedulers/htcondor/replies.test.ts',
  'electron/schedulers/{lsf,pbs}/{plan,replies}.test.ts',
  'electron/schedulers/pbs/{staging,two-servers}.test.ts',
  'electron/store/database.test.ts',
  'electron/lifecycle/lifecycle.test.ts',
  'electron/submission/{claim,wrapper}.test.ts',
  'electron/transfer/local.test.ts',
  'electron/workflows/{graphs.property,running}.test.ts',
  'renderer/logs/log-window.test.ts',
];

/** Globs of the test files that cannot run on this system. */
export const NOT_HERE = process.platform === 'win32' ? NEED_POSIX.map((glob) => `**/test/${glob}`) : [];
