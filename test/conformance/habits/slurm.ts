export default {
  /** Shell code that submits job.sh from the current folder and prints its id. */
  submit: 'sbatch --parsable job.sh',
  /** Names the job `mine`, for a script submitted from a terminal or through Jobdeck. */
  nameDirective: '#SBATCH -J mine',
  /** Tasks 1 to 3, unless `arrayIndexes` says otherwise. */
  arrayDirective: '#SBATCH --array=1-3',
  taskVariable: 'SLURM_ARRAY_TASK_ID',
  /** Holds the array's highest index, where the scheduler tells it. */
  lastTaskVariable: 'SLURM_ARRAY_TASK_MAX',
  shortestWalltimeSeconds: 60,
  measuresCpu: true,
  /** The state that a queued job takes when its start time is an hour away. */
  postponedState: 'queued',
};
