export function numberOf(field: string | undefined): number | null {
  return field !== undefined && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(field) ? Number(field) : null;
}

export function isWhole(field: string | undefined): field is string {
  return /^\d{1,15}$/.test(field ?? '');
}

/** `slot1_2@node7` is on node7. */
export function hostOf(slot: string | undefined): string | null {
  return slot?.split('@').at(-1) ?? null;
}
