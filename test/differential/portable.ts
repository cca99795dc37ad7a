// Scripts that use nothing of any one scheduler.
import { bash } from './side-by-side.ts';

export const PORTABLE = {
  'programs in the background, and wait': {
    script: bash('for n in 1 2; do echo "$n" >"part$n" & done', 'wait', 'cat part1 part2'),
    leaves: '1\n2\n',
  },
  'options read with getopts': {
    script: bash(
      'while getopts n:v flag; do echo "$flag ${OPTARG-}"; done',
      'shift $((OPTIND - 1)); echo "$#: $1"',
    ),
    args: ['-n', '4', '-v', 'two words'],
    leaves: 'n 4\nv \n1: two words\n',
  },
  'exec into a program beside it': {
    script: bash('ulimit -s unlimited', 'exec ./solver'),
    files: { solver: '#!/bin/sh\nulimit -s; exit 42\n' },
    state: 'failed',
    exitCode: 42,
    leaves: 'unlimited\n',
  },
  'a here-document, and a loop that reads a file': {
    script: bash(
      'cat >input <<END',
      'steps $((2 * 3))',
      'END',
      'while read -r key value; do echo "$key=$value"; done <input',
    ),
    leaves: 'steps=6\n',
  },
  'a command that reads standard input, which is empty': {
    script: bash('wc -c', 'echo next'),
    leaves: '0\nnext\n',
  },
  'a failure in a pipe, with a trap on errors': {
    script: bash('set -eo pipefail', `trap 'echo "line $LINENO"' ERR`, '(exit 7) | cat', 'echo reached'),
    state: 'failed',
    exitCode: 7,
    leaves: 'line 4\n',
  },
};
