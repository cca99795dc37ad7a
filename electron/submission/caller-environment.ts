// On this computer a job gets the environment of the command that submitted it, as under sbatch, and not the engine's.
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import functions from './caller-environment.sh?raw';

/** A shell keeps the others for itself. */
const VARIABLE = /^(?!jd_|(_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|IFS)$)[A-Za-z_]\w*$/;
/** How bash exports a function such as `module`. */
const FUNCTION = /^BASH_FUNC_([A-Za-z_]\w*)(%%|\(\))$/;

/** Shell lines to run before `program`. The engine's shell inherited `engine`, from whichever command started it. */
export function adoptEnvironment(
  caller: Record<string, string>,
  engine: NodeJS.ProcessEnv,
  program: string,
): string[] {
  const stale = Object.keys(engine).filter((name) => VARIABLE.test(name) && !Object.hasOwn(caller, name));
  return [
    withoutComments(functions),
    commandLine(['jd_remember_program', program]),
    commandLine(['jd_forget', ...stale]),
    ...Object.entries(caller).flatMap(([name, value]) => {
      const functionName = FUNCTION.exec(name)?.[1];
      if (functionName) return commandLine(['jd_adopt_function', functionName, value]);
      return VARIABLE.test(name) ? commandLine(['jd_adopt', name, value]) : [];
    }),
    commandLine(['jd_restore_program', program]),
  ];
}
