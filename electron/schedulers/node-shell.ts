// The way into a job where the scheduler has no command for it: ssh from the login node to the job's node.
import { commandLine, quote, withoutComments } from '../../shared/format/shell.ts';
import template from './node-enter.sh?raw';
import functions from './node-shell.sh?raw';
import type { Entrance, Entry } from './scheduler.ts';
import { fillShell } from './shell-template.ts';

/** For ssh and its like, which hand their command to the user's own shell. tcsh and fish read this as bash does. */
export function forAnyShell(script: string): string {
  return `exec bash -c 'eval "$(base64 -d <<<${Buffer.from(script).toString('base64')})"'`;
}

/** `variables` are patterns for the `NAME=VALUE` that tell the job's processes from all others. */
export function enterBySsh({ host, isTerminal, goToFolder, script }: Entry, variables: string[]): Entrance {
  const adopt = `${withoutComments(functions)}${commandLine(['jd_adopt', ...variables])} || exit`;
  const ssh = ['ssh', isTerminal ? '-tt' : '-T', '-e', 'none', '-o', 'BatchMode=yes', '-o', 'LogLevel=ERROR'];
  return {
    script: fillShell(template, {
      command: quote(forAnyShell([adopt, goToFolder, script].join('\n'))),
      host: quote(host),
      ssh: commandLine([...ssh, '--', host]),
    }),
    note: `This is ${host}, reached by ssh, with the job’s variables. The scheduler may not count or limit what you run here.`,
    remedy: `Check that \`ssh ${host}\` works from the login node without a question. Many sites forbid it.`,
  };
}
