# shellcheck shell=bash
# Stands before scontrol and squeue on a job's PATH. It runs them, and puts the user's script where they name the wrapper.
wrapper=@wrapper@ original=@original@ copy=@copy@ mark=@mark@

# The next one on the PATH. A job that another job submitted may have two of these.
name=${0##*/} program=''
while IFS= read -r found; do
  if [ "$found" -ef "$0" ]; then program=''; else program=${program:-$found}; fi
done < <(type -ap "$name")
[ -n "$program" ] || { echo "$name: command not found" >&2; exit 127; }

case "$name $*" in
  'scontrol write batch_script '*' -' | 'scontrol write batch_script '*' /dev/stdout')
    text=$("$program" "$@" && echo .) || exit
    case $text in *"$mark"*) cat "$copy" ;; *) printf %s "${text%.}" ;; esac
    ;;
  'scontrol write batch_script '*)
    "$program" "$@" || exit
    file=${4:-slurm-$3.sh}
    if [ -f "$file" ] && grep -qF "$mark" "$file"; then cat "$copy" >"$file"; fi
    ;;
  squeue* | scontrol*show*job*)
    "$program" "$@" | while LC_ALL=C IFS= read -r line || [ -n "$line" ]; do
      case $line in *"$wrapper"*) line=${line%%"$wrapper"*}$original${line#*"$wrapper"} ;; esac
      printf '%s\n' "$line"
    done
    exit "${PIPESTATUS[0]}"
    ;;
  *) exec "$program" "$@" ;;
esac
