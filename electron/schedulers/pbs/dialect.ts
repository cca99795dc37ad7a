export interface Dialect {
  kind: 'openpbs' | 'torque';
  label: string;
  /** Makes `qstat -f` keep each attribute on one line. */
  unwrapped: string;
  /** The option of qsub that makes an array. */
  arrayFlag: string;
  taskVariable: string;
  /** The options of qsub that take no value. */
  switches: string;
  /** Where a node keeps the output of its running jobs. */
  spool: string;
}

export const OPENPBS: Dialect = {
  kind: 'openpbs',
  label: 'PBS',
  unwrapped: '-w',
  arrayFlag: 'J',
  taskVariable: 'PBS_ARRAY_INDEX',
  switches: 'fGhIVXz',
  spool: '/var/spool/pbs/spool',
};

export const TORQUE: Dialect = {
  kind: 'torque',
  label: 'Torque',
  unwrapped: '-1',
  arrayFlag: 't',
  taskVariable: 'PBS_ARRAYID',
  switches: 'EfhInVxXz',
  spool: '/var/spool/torque/spool',
};
