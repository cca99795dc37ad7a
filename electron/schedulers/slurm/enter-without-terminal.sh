# shellcheck shell=bash
# srun's unbuffered output goes through a terminal, which programs would fill with colours.
{
@script@
} | cat
exit "${PIPESTATUS[0]}"
