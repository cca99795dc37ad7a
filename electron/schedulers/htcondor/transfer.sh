# shellcheck shell=bash
# In a scratch folder, the program is the copy that HTCondor sent there.
[ ! . -ef "$_CONDOR_SCRATCH_DIR" ] || { jd_program=@copy@; chmod u+x "$jd_program"; }
