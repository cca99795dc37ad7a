# shellcheck shell=bash
# Runs a command on the job's node, which may be this one.
jd_command=@command@
[ "$(uname -n)" != @host@ ] || eval "$jd_command"
exec @ssh@ "$jd_command"
