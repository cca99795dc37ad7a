import { runHelper } from './child-process.ts';

const LIMIT_SECONDS = 10;
const MARK = 'jobdeck-environment';
/** What ssh needs in order to find proxy commands, agents and tickets. */
const NAMES = ['PATH', 'SSH_AUTH_SOCK', 'KRB5CCNAME', 'KRB5_CONFIG'];

/**
 * The variables that make `ssh` work in the user's terminal, which an app started from the Dock or a menu lacks.
 * Empty if it was started from a terminal, or if the shell does not tell.
 */
export async function terminalEnvironment(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  if (!env.SHELL || (env.TERM && env.TERM !== 'dumb')) return {};
  // tcsh takes -l only as its sole option.
  const options = env.SHELL.endsWith('csh') ? ['-i', '-c'] : ['-l', '-i', '-c'];
  const args = [...options, `echo; echo ${MARK}; /usr/bin/env`];
  const printed = await runHelper(env.SHELL, args, { env, seconds: LIMIT_SECONDS }).then(
    ({ stdout }) => stdout.toString(),
    () => '',
  );
  const lines = printed.split(`\n${MARK}\n`)[1] ?? '';
  return Object.fromEntries(
    Array.from(lines.matchAll(/^(\w+)=(.+)$/gm), ([, name = '', value]) => [name, value] as const).filter(
      ([name]) => NAMES.includes(name),
    ),
  );
}
