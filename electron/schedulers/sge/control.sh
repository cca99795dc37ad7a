# shellcheck shell=bash
@environment@
# Only a job marked as rerunnable can be requeued.
@markRerunnable@ >/dev/null
said=$(@command@ 2>&1)
echo "$said" | grep -E '@done@' || { echo "${said:-No job is in a state that allows this.}" >&2; exit 1; }
