import { alternativesTo, RESOURCE_NAMES, type ResourceField, type Resources } from './resource-fields.ts';

/** One directive line of a script. */
export interface Directive {
  /** From 1. */
  line: number;
  /** Its options that have no neutral form, as written; they stay in the script. */
  unmapped: string[];
  /** Why the scheduler would not obey it, if so. */
  ignoredBecause: string | null;
  /** How it would be obeyed otherwise than it was probably meant, as a sentence. */
  caveat?: string;
}

/** Fields that directives decide in a way that no value of the field says, each with those directives. */
export type SetBy = Partial<Record<ResourceField, string>>;

/** What a script's directives, or an HTCondor submit description, ask for. */
export interface ScriptReading {
  name?: string;
  workdir?: string;
  resources: Resources;
  setBy?: SetBy;
  directives: Directive[];
}

/** A reading, and whose words the script is written in. */
export interface AttributedReading extends ScriptReading {
  schedulerLabel: string;
  /** The chosen cluster obeys the directives itself. Otherwise only what the request repeats has any effect. */
  isNative: boolean;
}

/** What the scheduler gets for each field, beside what was typed. */
export interface FieldReading {
  /** Null for a script without directives. */
  script: AttributedReading | null;
  /** The fields that the request's further options decide. They beat the script. */
  byOptions: SetBy;
  /** What becomes of typed values that the scheduler rounds. */
  rounded: Resources;
}

/** The defaults that still apply beside a script. Another scheduler's directives count only where they are translated. */
export function unlessWritten(defaults: Resources, reading: AttributedReading | null): Resources {
  const isWritten = (field: ResourceField): boolean =>
    reading?.resources[field] !== undefined || Boolean(reading?.isNative && reading.setBy?.[field]);
  const left = RESOURCE_NAMES.filter(
    (field) => defaults[field] !== undefined && ![field, ...alternativesTo(field)].some(isWritten),
  );
  return Object.fromEntries(left.map((field) => [field, defaults[field]]));
}
