// File transfer, for nodes that do not share the login node's disk.
import { posix } from 'node:path';
import { quote } from '../../../shared/format/shell.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { LABEL } from './commands.ts';
import { literal } from './directives.ts';
import type { Commands } from './resources.ts';
import useCopy from './transfer.sh?raw';
import type { Written } from './written.ts';

const TRANSFER_KEYS = ['transfer_input_files', 'transfer_output_files', 'container_image', 'docker_image'];

/** Jobs get next to no environment, and what they are given can be read by the pool's other users. */
const SHARED_VARIABLES = 'HOME, USER, LOGNAME, LANG, PATH, LD_LIBRARY_PATH, MODULEPATH';

export interface Transfer {
  isUnshared: boolean;
  commands: Commands;
  /** Shell lines that set jd_program to a description's executable. */
  prelude: string[];
}

function mayTransfer({ request, target }: PlanInput, { settings, description }: Written): boolean {
  const asked = settings.get('should_transfer_files');
  if (request.staging) return true;
  if (asked) return !/^(no|false)$/i.test(asked);
  // For a description, HTCondor's default is to transfer where it has to.
  return description !== null || lacksSharedDisk(target) || TRANSFER_KEYS.some((key) => settings.has(key));
}

function lacksSharedDisk({ traits }: PlanInput['target']): boolean {
  return /^(no|false|off)$/i.test(traits.sharedFileSystem ?? '');
}

function refuseUnsendable({ request: { staging } }: PlanInput): void {
  const withComma = [...(staging?.inputs ?? []), ...(staging?.outputs ?? [])].find((path) =>
    path.includes(','),
  );
  if (withComma)
    throw cannotExpress(
      LABEL,
      `the comma in ${withComma}`,
      'Rename it, or name its folder instead.',
      'staging',
    );
  const outside = staging?.outputs.find((path) => /^(\/|~|\.\.(\/|$))/.test(posix.normalize(path)));
  if (outside)
    throw cannotExpress(
      LABEL,
      `an output outside the working folder (${outside})`,
      'Give its path relative to the working folder.',
      'staging',
    );
}

export function transferOf(input: PlanInput, written: Written): Transfer {
  refuseUnsendable(input);
  const { staging } = input.request;
  const { settings, description } = written;
  const isUnshared = mayTransfer(input, written);
  const isKept = /^(false|no)$/i.test(settings.get('transfer_executable') ?? '');
  const program = description && posix.resolve(input.workdir, description.program);
  const sent = program && isUnshared && !isKept ? [program] : [];
  const list = (key: string, paths: string[]): string | false =>
    paths.length > 0 &&
    [
      ...(settings.has(key) ? [`$(${key})`] : []),
      ...paths.map((path) => literal(path).replace(/^~(?=\/)/, '$ENV(HOME)')),
    ].join(', ');
  const isForced =
    staging ??
    (isUnshared && !settings.has('should_transfer_files') && (!description || lacksSharedDisk(input.target)));
  return {
    isUnshared,
    commands: {
      should_transfer_files: isForced ? 'YES' : !isUnshared && 'NO',
      transfer_executable: isKept && 'true',
      transfer_input_files: list('transfer_input_files', [...(staging?.inputs ?? []), ...sent]),
      transfer_output_files: list('transfer_output_files', staging?.outputs ?? []),
      preserve_relative_paths: staging && !description && !settings.has('preserve_relative_paths') && 'true',
      getenv: !isUnshared && !description && !settings.has('getenv') && SHARED_VARIABLES,
    },
    prelude: program
      ? [
          `jd_program=${quote(program)}`,
          ...sent.map((path) => fillShell(useCopy, { copy: quote(`./${posix.basename(path)}`) })),
        ]
      : [],
  };
}
