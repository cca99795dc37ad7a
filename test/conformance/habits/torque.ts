export default {
  submit: 'qsub job.sh',
  nameDirective: '#PBS -N mine',
  arrayDirective: '#PBS -t 1-3',
  taskVariable: 'PBS_ARRAYID',
  shortestWalltimeSeconds: 10,
  measuresCpu: true,
};
