# shellcheck shell=bash disable=SC2154,SC2034,SC2329,SC2317
# Sends a job's alerts. A wrapper sources it with `start` or `end` (see hook.sh); `post` and `test` are run.
# Queued jobs carry the hook of the version that submitted them, so its variables keep their meaning.
# Only curl reads the address, from its file, so it is in no argument or variable.
set +efuC
export LC_ALL=C
folder=@folder@ cluster=@cluster@ service=@service@ events=@events@ log_lines=@logLines@ login=@login@ has_ids=@hasIds@
@withTimeout@

why_stopped() {
  @whyStopped@
}

# Reads a line with the title, and then the body. Prints `sent`, `unanswered`, or `failed WHY`.
# In a hurry, it hangs up a second after the message has left: no call is as fast as that speed limit.
post() {
  local title reply status hurry=()
  [ -z "$is_hurried" ] || hurry=(--speed-time 1 --speed-limit 1000000000)
  read -r title
  type curl >/dev/null 2>&1 || { echo 'failed no-curl'; return; }
  reply=$(curl -q -s -K "$folder/address" -H "Title:${title:+ $title}" -H Expect: --data-binary @- \
    --connect-timeout 2 --max-time 3 "${hurry[@]}" -o /dev/null -w '%{http_code} %{size_upload}')
  status=$?
  case $reply in
    2*) echo sent ;;
    [345]*) echo "failed http-${reply% *}" ;;
    *' '[1-9]*) echo unanswered ;;
    *) echo "failed curl-$status" ;;
  esac
}

ask_login() {
  exec ssh -o BatchMode=yes -o ConnectTimeout=2 "$login" "$(printf 'bash %q post %s' "$folder/call.sh" "$is_hurried")" <<<"$request"
}

# A profile may print lines of its own. An ssh that had to be killed may have got its message out.
post_through_login() {
  local reply
  trap - TERM
  reply=$(jd_briefly ask_login)
  [ $? != 137 ] || { echo 'unanswered ssh'; return; }
  grep -E '^(sent|unanswered|failed [a-z0-9-]+)$' <<<"$reply" || echo 'failed ssh'
}

# No job signs in to the login node unless a test has shown that it works.
deliver() {
  local result='failed ssh'
  [ -z "$login" ] || [ ! -e "$folder/through-login" ] || result=$(post_through_login)
  case $result in
    'failed ssh') printf %s "$request" | post ;;
    'unanswered ssh') echo calling ;;
    *) echo "$result" ;;
  esac
}

# Valid UTF-8 without colours or control characters.
plain() {
  tr '\t\r' ' \n' | sed $'s/\033\\[[0-9;?]*[A-Za-z]//g' | tr -d '\000-\011\013-\037\177' |
    if type iconv >/dev/null 2>&1; then iconv -c -f UTF-8 -t UTF-8 2>/dev/null; else tr -d '\200-\377'; fi
}

in_json() {
  printf '%s\n' "$1" | sed -e @markup@ -e 's/[\\"]/\\&/g' | awk '{ printf "%s%s", (NR > 1 ? "\\n" : ""), $0 }'
}

# Sets `request`. usage: compose EVENT OUTCOME TITLE FACTS [LOG]
compose() {
  local event=$1 outcome=$2 title=$3 text time
  time=$(date -u +%Y-%m-%dT%H:%M:%SZ)
  text="${4:+$4 · }$cluster${schedulerId:+, job $schedulerId} · $(date '+%Y-%m-%d %H:%M %Z')${5:+$'\n\n'$5}"
  if [ "$service" = ntfy ]; then
    request="=?UTF-8?B?$(printf %s "$title" | base64 | tr -d '\n')?="$'\n'$text
  else
    request=$'\n'$(printf %s @json@)
  fi
}

is_chosen() { case " $events " in *" $1 "*) ;; *) return 1 ;; esac; }

# Whoever makes an event's file tells of it. What is then written there shows Jobdeck whether it has to step in.
# usage: tell CLAIM EVENT OUTCOME TITLE FACTS [with-log]
tell() {
  (umask 077 && set -C && echo calling >"$folder/$1") || return
  compose "$2" "$3" "$4" "$5" "${6:+$(end_of_log)}"
  local result
  result=$(deliver)
  echo "${result%% *} $3" >"$folder/$1"
}

end_of_log() {
  local file files=("/proc/$$/fd/1" "$log")
  [ "$log_lines" != 0 ] || return
  [ "$outcome" = succeeded ] || files=("/proc/$$/fd/2" "${files[@]}")
  for file in "${files[@]}"; do
    [ -f "$file" ] && [ -s "$file" ] || continue
    tail -c @logBytes@ "$file" | plain | grep -v '^ *$' | tail -n "$log_lines"
    return
  done
}

duration() {
  awk -v s="$1" 'BEGIN {
    split(int(s / 86400) " " int(s / 3600) % 24 " " int(s / 60) % 60 " " s % 60, amount, " ")
    for (unit = 1; unit < 4 && amount[unit] == 0; unit++) {}
    printf "%d%s", amount[unit], substr("dhms", unit, 1)
    if (unit < 4 && amount[unit + 1] > 0) printf " %d%s", amount[unit + 1], substr("dhms", unit + 1, 1)
  }'
}

words_for() {
  case $1 in
    timed_out) echo 'ran out of time' ;;
    cancelled | interrupted | stopped) echo "was $1" ;;
    *) echo "$1" ;;
  esac
}

# Sets `outcome`, `verb` and `detail`. A signal to stop may be a time limit, a cancel or a preemption, and only the driver can tell.
judge() {
  outcome='' detail=''
  if [ "$jd_stopped_by" = guard ] || [ "$jd_stopped_by" = limit ]; then
    outcome=timed_out
  elif [ "$jd_stopped_by" = signal ]; then
    outcome=$(why_stopped)
    outcome=${outcome:-stopped}
  elif [ "$jd_status" -gt 128 ] && [ "$jd_restarts" = 0 ]; then
    # The script may have died before the signal reached the wrapper.
    outcome=$(why_stopped)
  fi
  [ -n "$outcome" ] || case $jd_how in
    'exit 0') outcome=succeeded ;;
    exit*) outcome=failed detail="Exit code $jd_status" ;;
    *) case $(kill -l "${jd_how#* }") in
      HUP | INT | TERM | USR1 | USR2 | XCPU) outcome=stopped ;;
      *) outcome=failed detail="Killed by signal ${jd_how#* }" ;;
    esac ;;
  esac
  verb=$(words_for "$outcome")
  case $outcome in
    interrupted) detail='Preempted, or a node failed; it may run again' ;;
    stopped) detail='By a signal, and the job cannot tell why' ;;
  esac
}

# Once this round's tasks have ended for good, prints the worst outcome of any task, how many of this round's did not
# succeed, and how many of the others did and did not.
sum_up_tasks() {
  local records=("${jd_directory%/*}"/submission-*/record.*)
  [ "${#records[@]}" -ge "$tasks" ] || return
  printf '%s\n' "${records[@]}" | awk -v round="$round" -v tasks="$tasks" '
    { file = $0; last = ""
      while ((getline <file) > 0) if ($1 == "report") last = ""; else if ($1 == "told") { last = $3; told = $2 + 0 }
      close(file)
      sub(/.*\./, "", file)
      if (last != "" && told >= rounds[file] + 0) { ended[file] = last; rounds[file] = told } }
    END { for (task in ended) { seen[ended[task]]; count[rounds[task] == round, ended[task] == "succeeded"]++ }
      split("succeeded cancelled timed_out failed", ranked, " ")
      for (rank = 1; rank <= 4; rank++) if (ranked[rank] in seen) worst = ranked[rank]
      if (count[1, 0] + count[1, 1] == tasks) print worst, count[1, 0] + 0, count[0, 1] + 0, count[0, 0] + 0 }'
}

# usage: tell_end OUTCOME TITLE FACTS [with-log]
tell_end() {
  local event=failure
  case $1 in succeeded | cancelled) event=end ;; esac
  # Jobdeck runs it again, and tells of the last try.
  [ "$event$may_retry" != failureyes ] || return
  if is_chosen end || is_chosen $event; then tell "$end_claim" $event "$@"; fi
}

# Fails unless this was the last task of an array, or of a workflow's last step.
end_array() {
  local worst bad others_good others_bad which='' facts
  [ -z "$step" ] || [ -n "$is_last_step" ] || return
  case $outcome in stopped | interrupted) return 1 ;; esac
  # Each task lists the records of all, which is too much for a larger array.
  [ "$tasks" -le 5000 ] || return
  echo "told $round $outcome ." >>"$jd_directory/record.$jd_task"
  read -r worst bad others_good others_bad <<<"$(sum_up_tasks)"
  [ -n "$worst" ] || return
  [ "$round" = 0 ] || which=' that ran again'
  [ -z "$step" ] || which=" of its last step, $step,"
  [ -z "$step" ] || [ "$worst" != timed_out ] || worst=failed
  facts="$bad of $tasks tasks$which did not succeed"
  [ "$bad" != 0 ] || facts="$tasks of $tasks tasks$which succeeded"
  [ "$others_good" = 0 ] || facts="$facts · $others_good of the others had succeeded"
  [ "$others_bad" = 0 ] || facts="$facts · $others_bad of the others had not succeeded"
  tell_end "$worst" "$name $(words_for "$worst")" "$facts"
  return 0
}

# A part that was killed outright has recorded no end, and then only the last one's time is known. usage: time_used SECONDS
time_used() {
  local total
  [ "${jd_part:-1}" != 1 ] || { duration "$1"; return; }
  total=$(awk -v parts="$jd_part" '$1 == "report" && NF > 8 { sum += $8 - $7; ended++ } END { if (ended == parts) print sum }' \
    "$jd_directory/record.$jd_task")
  if [ -n "$total" ]; then echo "$(duration "$total") in $jd_part parts"; else echo "$(duration "$1") in part $jd_part"; fi
}

on_start() {
  if [ "$jd_restarts" != 0 ]; then
    # The end of the attempt before was not the job's.
    [ "$tasks$step" != 0 ] || rm -f "$folder/$end_claim"
  elif is_chosen start && [ ! -e "$folder/$subject.start" ]; then
    tell "$subject.start" start running "$name started" "On $(uname -n)" &
  fi
}

on_end() {
  local seconds=$(($(date +%s) - ${jd_start##* })) facts whole part=$step _
  [ "${jd_continues-}" != 1 ] || return
  # This close to the limit, a slow service could turn a success into a time-out. Jobdeck tells instead.
  if [ "$jd_stopped_by" = - ] && [ "$jd_status" = 0 ] && [ "$limit" != 0 ]; then
    [ $((limit - seconds)) -gt 5 ] || [ $((seconds - limit)) -gt 120 ] || return
  fi
  trap '' HUP INT TERM USR1 USR2 XCPU
  # The scheduler kills what a job leaves behind, so this call cannot go on in the background.
  is_hurried=yes
  # A very short job would cut off the call about its start.
  [ "$seconds" -gt 1 ] || ! is_chosen start || for _ in 1 2 3 4 5; do
    ! grep -qsE '^[^c]' "$folder/$subject.start" || break
    sleep 0.2
  done
  judge
  [ "$outcome" != requeued ] || return
  facts="${detail:+$detail · }Ran for $(time_used "$seconds")"
  [ "$outcome" != stopped ] || [ "$limit" = 0 ] || facts="$facts, with a limit of $(duration "$limit")"
  if [ "$tasks$step" = 0 ]; then
    tell_end "$outcome" "$name $verb" "$facts" with-log
  elif [ "$tasks$is_last_step" = 0yes ] && [ "$outcome" != stopped ] && [ "$outcome" != interrupted ]; then
    case $outcome in succeeded | cancelled) whole=$verb ;; *) whole=failed ;; esac
    tell_end "$outcome" "$name $whole" "Its last step, $step, $verb · $facts" with-log
  elif ! end_array; then
    case $outcome in succeeded | cancelled | interrupted) return ;; esac
    [ -z "$may_retry" ] && is_chosen failure || return
    [ -n "$step" ] || part="task $jd_task"
    tell "$subject.failure" failure "$outcome" "$name: $part $verb" "$facts" with-log
  fi
}

# Prints, as JSON, what became of a call from this node, and of one through the login node if that was needed.
on_test() {
  local direct relayed='' name=Jobdeck
  compose test sent 'Test alert from a job' "Sent on $(uname -n)"
  direct=$(printf %s "$request" | post)
  case $direct in
    failed*) [ -z "$login" ] || [ "$login" = "$(uname -n)" ] || relayed=$(post_through_login) ;;
  esac
  if [ "$relayed" = sent ]; then : >"$folder/through-login"; else rm -f "$folder/through-login"; fi
  echo "{\"direct\": \"$direct\", \"relayed\": \"$relayed\"}"
}

schedulerId='' is_hurried=''
case $1 in
  post) is_hurried=$2 post ;;
  test) on_test ;;
  start | end)
    end_claim=${subject%.*}.$round.end
    [ -z "$step" ] || end_claim=$subject.0.end
    [ -z "$has_ids" ] || [ -n "$step" ] || schedulerId=$jd_id
    "on_$1"
    ;;
esac
