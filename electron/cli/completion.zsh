_jobdeck() {
  local -a choices
  choices=(${(f)"$(jobdeck complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#choices)); then compadd -a choices; else _files; fi
}
compdef _jobdeck jobdeck
