import type { Command } from 'commander';
import type { EngineStatus } from '../../shared/api/desktop-bridge.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { dataFolder } from '../host/data-folder.ts';
import { EngineSupervisor } from '../host/engine-supervisor.ts';
import type { StartReport } from './background-engine.ts';

/** The body of the background process, which ends with its engine. */
async function runEngine(folder: string): Promise<void> {
  const engine = new EngineSupervisor(folder, null);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void engine.close(false));
  const report: StartReport = await engine.start().then(
    () => ({}),
    (error: unknown) => ({ failure: toFailure(error) }),
  );
  // The command that started us may be gone already.
  await new Promise((resolve) => process.send?.(report, resolve) ?? resolve(null));
  const exitIfOver = ({ state }: EngineStatus): void => {
    if (report.failure || state === 'failed') process.exit(1);
    if (state === 'closed') process.exit(0);
  };
  engine.on('status', exitIfOver);
  exitIfOver(engine.status);
}

export function addRunEngineCommand(program: Command): void {
  program.command('run-engine', { hidden: true }).action(() => runEngine(dataFolder()));
}
