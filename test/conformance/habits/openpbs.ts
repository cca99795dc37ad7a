export default {
  submit: 'qsub job.sh',
  nameDirective: '#PBS -N mine',
  arrayDirective: '#PBS -J 1-3',
  taskVariable: 'PBS_ARRAY_INDEX',
  shortestWalltimeSeconds: 10,
  measuresCpu: true,
};
