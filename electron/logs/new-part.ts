/** The line with which submission/parts.sh marks where a later part begins. */
export const NEW_PART = /^Jobdeck: part \d+ of.*/m;

export const sinceLastPart = (log: string): string => log.split(NEW_PART).at(-1)!;
