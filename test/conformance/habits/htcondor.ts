export default {
  submit: `printf '%s\\n' 'executable = job.sh' 'batch_name = mine' 'output = job.out' 'getenv = PATH' queue | condor_submit -terse -`,
  shortestWalltimeSeconds: 3,
};
