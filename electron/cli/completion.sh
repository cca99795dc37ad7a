# shellcheck shell=bash
_jobdeck() {
  local choice
  COMPREPLY=()
  while IFS= read -r choice; do
    COMPREPLY+=("$(printf %q "$choice")")
  done < <(jobdeck complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _jobdeck jobdeck
