# shellcheck shell=bash
# Takes over the variables, such as those that name its GPUs, of a process whose environment matches every pattern.
# usage: jd_adopt PATTERN...
jd_adopt() {
  local file pattern variable
  for file in /proc/[0-9]*/environ; do
    [ -O "$file" ] || continue
    for pattern in "$@"; do grep -qszxE -e "$pattern" "$file" || continue 2; done
    while IFS= read -r -d '' variable; do
      case $variable in TERM=* | PWD=* | SHLVL=* | SSH_* | BASH_FUNC_*) ;; *) export "${variable?}" ;; esac
    done <"$file" 2>/dev/null
    return 0
  done
  echo "No process of this job runs on $(uname -n)." >&2
  return 1
}
