import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../../shared/format/duration.ts';
import type { Guards } from '../../shared/model/request.ts';
import { parseMegabytes } from '../../shared/format/size.ts';

function reader(parse: (text: string) => number | null, help: string): (text: string) => number {
  return (text) => {
    const value = parse(text);
    if (value === null) throw new InvalidArgumentError(help);
    return value;
  };
}

const digits = (text: string): number | null => (/^\d+$/.test(text) ? Number(text) : null);

export const countOption = reader(digits, 'Give a whole number.');
export const portOption = reader(
  (text) => (Number(text) <= 65_535 ? digits(text) : null),
  'Give a port number up to 65535.',
);
export const factorOption = reader((text) => Number(text) || null, 'Give a number such as 1.5.');
export const durationOption = reader(
  parseDuration,
  'Write it like 90m, 2h30, 45s or 1-12:00:00; a bare number is minutes.',
);
export const sizeOption = reader(parseMegabytes, 'Write it like 4G or 500M; a bare number is megabytes.');

/** The start of that day here, in epoch milliseconds. */
export const dayOption = reader(
  (text) => (new Date(text).toJSON()?.slice(0, 10) === text ? Date.parse(`${text}T00:00`) : null),
  'Write it like 2026-03-31.',
);

export function repeatedOption(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function assignmentsOption(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it like NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export interface GuardOptions {
  maxRunTime?: number;
  maxOutput?: number;
}

export function withGuardOptions(command: Command): Command {
  return command
    .option('--max-run-time <time>', 'stop a job that runs longer', durationOption)
    .option('--max-output <size>', 'stop a job whose logs and declared outputs grow larger', sizeOption);
}

export function guardsFrom({ maxRunTime, maxOutput }: GuardOptions): Guards {
  return { maxRunSeconds: maxRunTime, maxOutputMb: maxOutput };
}
