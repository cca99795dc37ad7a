import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCarrier } from './child-process.ts';

const LIMIT_MS = 10_000;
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
  const carrier = startCarrier(env.SHELL, [...options, `echo; echo ${MARK}; /usr/bin/env`], { env });
  let printed = '';
  carrier.child.stdout.setEncoding('utf8').on('data', (text: string) => (printed += text));
  carrier.child.stdin.end();
  await Promise.race([once(carrier.child.stdout, 'close'), sleep(LIMIT_MS, undefined, { ref: false })]);
  // An interactive shell ignores TERM.
  if (carrier.child.pid !== undefined) carrier.child.kill('SIGKILL');
  const lines = printed.split(`\n${MARK}\n`)[1] ?? '';
  return Object.fromEntries(
    Array.from(lines.matchAll(/^(\w+)=(.+)$/gm), ([, name = '', value]) => [name, value] as const).filter(
      ([name]) => NAMES.includes(name),
    ),
  );
}
