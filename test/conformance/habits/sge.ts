export default {
  submit: 'qsub -terse -cwd -S /bin/bash job.sh',
  nameDirective: '#$ -N mine',
  arrayDirective: '#$ -t 1-3',
  taskVariable: 'SGE_TASK_ID',
  shortestWalltimeSeconds: 3,
  measuresCpu: true,
};
