# shellcheck shell=bash disable=SC2034
# Lets a submission tell what the setup line changed.
jd_has_setup=1
for jd_name in $(compgen -e); do printf -v "jd_before_$jd_name" %s "${!jd_name}"; done 2>/dev/null
