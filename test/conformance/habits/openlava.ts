export default {
  submit: `bsub -o out.%J <job.sh | sed -n 's/^Job <\\([0-9]*\\)>.*/\\1/p'`,
  nameDirective: '#BSUB -J mine',
  arrayDirective: '#BSUB -J "mine[1-3]"',
  taskVariable: 'LSB_JOBINDEX',
  lastTaskVariable: 'LSB_JOBINDEX_END',
  shortestWalltimeSeconds: 60,
  measuresCpu: true,
};
