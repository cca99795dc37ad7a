export default {
  submit: 'qsub -terse -cwd -S /bin/bash job.sh',
  nameDirective: '#$ -N mine',
  arrayDirective: '#$ -t 1-3',
  taskVariable: 'SGE_TASK_ID',
  lastTaskVariable: 'SGE_TASK_LAST',
  shortestWalltimeSeconds: 3,
  measuresCpu: true,
};
