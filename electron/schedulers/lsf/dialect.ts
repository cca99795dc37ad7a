/** OpenLava, and volclava after it, grew from an early LSF: the commands are alike, the options fewer. */
export interface Dialect {
  kind: 'lsf' | 'openlava';
  label: string;
  isIbm: boolean;
}

export const IBM: Dialect = { kind: 'lsf', label: 'LSF', isIbm: true };
export const OPENLAVA: Dialect = { kind: 'openlava', label: 'OpenLava', isIbm: false };
