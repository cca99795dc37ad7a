# shellcheck shell=bash disable=SC2043
@setSeparator@
jd_list() { condor_q "$@" @printJobs@; }
listing=$(jd_list -constraint @isOwn@) || exit
echo "$listing"
# shellcheck disable=SC2154
listed=" $(echo "$listing" | cut -d "$s" -f 2 | uniq | tr '\n' ' ')"
jd_gone() { [[ $listed != *" $1 "* ]]; }
gone=; for id in @ids@; do ! jd_gone $id || gone=$gone,$id; done
# Between one task's end and the making of the next, a throttled array has no job to list.
[ -z "$gone" ] || jd_list -factory -constraint "member(ClusterId, {${gone#,}})" || exit
@withoutHistory@
@printEndings@
