import { commandLine } from '../../../shared/format/shell.ts';
import { instantOf } from '../rows.ts';
import { serverOption, tagged, taggedSettings } from './commands.ts';
import { textOf } from './values.ts';

export interface Reservation {
  name: string;
  startAt: number;
  endAt: number;
  nodes: string | null;
  isMaintenance: boolean;
  users: string[];
  accounts: string[];
  groups: string[];
}

export function showReservations(server: string | null): string {
  return tagged(
    'reservation',
    commandLine(['scontrol', ...serverOption(server), '--oneliner', 'show', 'reservation']),
  );
}

const listOf = (field = ''): string[] => textOf(field)?.split(',') ?? [];

export function reservationsIn(stdout: string): Reservation[] {
  return taggedSettings(stdout, 'reservation').flatMap((settings) => {
    const startAt = instantOf(settings.StartTime);
    const endAt = instantOf(settings.EndTime);
    if (!settings.ReservationName || !startAt || !endAt) return [];
    return {
      name: settings.ReservationName,
      startAt,
      endAt,
      nodes: textOf(settings.Nodes ?? ''),
      isMaintenance: listOf(settings.Flags).includes('MAINT'),
      users: listOf(settings.Users),
      accounts: listOf(settings.Accounts),
      groups: listOf(settings.Groups),
    };
  });
}

/** A list names who may use it or, with a `-` before each, who may not. */
function admits(list: string[], names: string[]): boolean {
  if (list.length === 0) return true;
  return names.some((name) => (list[0]!.startsWith('-') ? !list.includes(`-${name}`) : list.includes(name)));
}

export function isOpenTo(
  reservation: Reservation,
  user: string,
  accounts: string[],
  groups: string[],
): boolean {
  return (
    admits(reservation.users, [user]) &&
    admits(reservation.accounts, accounts) &&
    admits(reservation.groups, groups)
  );
}
