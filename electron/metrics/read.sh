# shellcheck shell=bash disable=SC2154
# Prints what a run has left, in sections that each start with a line "$jd_section LABEL KIND …".
export LC_ALL=C

# Usually starts no process, as it is called for each of many tasks. usage: jd_small_file LABEL KIND BYTES FILE...
jd_small_file() {
  local file text
  for file in "${@:4}"; do
    [ -f "$file" ] && [ -r "$file" ] || continue
    printf '\n%s\n' "$jd_section $1 $2"
    # It succeeds only if it stops short of the end.
    if IFS= read -r -d '' -n "$3" text <"$file"; then head -c "$3" "$file"; else printf %s "$text"; fi
  done
}

# usage: jd_bytes FILE FROM COUNT
jd_bytes() { tail -c +$(($2 + 1)) "$1" | head -c "$3"; }

# Prints COUNT stretches of SIZE bytes, evenly spread, with a mark between them. usage: jd_stretches FILE FROM TO COUNT SIZE
jd_stretches() {
  local at
  for ((at = 0; at < $4; at++)); do
    [ "$at" = 0 ] || printf '\n%s\n' "$jd_section"
    jd_bytes "$1" $(($2 + ($3 - $2 - $5) * at / ($4 - 1))) "$5"
  done
}

# Keeps about so many bytes. Lines with the same letters are of one kind, and only the commonest kinds are thinned out,
# so that a line printed once an epoch survives a million progress bars. With each line go the counter and the bar
# before it, which say where it stands. usage: jd_reduce BYTES
jd_reduce() {
  { tr -s '\015\010\000' '\n\n\n'; echo; } | cut -b 1-4000 | awk -v budget="$1" -v gap="$jd_section" '
    function halve(kind,   from, to) {
      for (from = 1; from <= kept[kind]; from++) {
        if (from % 2) lines[kind, ++to] = lines[kind, from]
        else { size[kind] -= length(lines[kind, from]); total -= length(lines[kind, from]) }
      }
      kept[kind] = to; stride[kind] *= 2
    }
    function entry(kind) { return last_at[kind] " " kind " " seen[kind] " " last[kind] last_context[kind] }
    function take(number, text,   letters, kind, largest, counts, is_bar) {
      counts = text ~ /[Ee]poch|^[ \t]*(Time|[Ss]tep|[Ii]ter)/
      if (counts) { context = "\n" number " 0 0 " text; bar = "" }
      else if (is_bar = text ~ /[0-9]\/[0-9]+ /) { bar = text; bar_at = number }
      if (number > 1 && text !~ /[0-9]|[Nn]a[Nn]/) return
      letters = substr(text, 1, 200); gsub(/[^A-Za-z]+/, "", letters)
      if (!(letters in kinds) && kind_count >= 200) letters = "-"
      if (!(letters in kinds)) stride[kinds[letters] = ++kind_count] = 1
      kind = kinds[letters]
      last[kind] = text; last_at[kind] = number; last_context[kind] = counts ? "" : is_bar || bar == "" ? context : context "\n" bar_at " 0 0 " bar
      if (seen[kind]++ % stride[kind]) return
      letters = length(lines[kind, ++kept[kind]] = entry(kind)); size[kind] += letters; total += letters
      if (total <= budget) return
      largest = kind
      for (kind = 1; kind <= kind_count; kind++) if (kept[kind] > 1 && size[kind] > size[largest]) largest = kind
      halve(largest)
    }
    $0 == gap { getline; held = ""; context = bar = ""; next }
    { if (NR > 1) take(NR - 1, held); held = $0 }
    END {
      for (kind = 1; kind <= kind_count; kind++) {
        for (at = 1; at <= kept[kind]; at++) print lines[kind, at]
        print entry(kind)
      }
      print NR " 0 0 " held
    }'
}

# What a log has gained since FROM. Needs jd_is_later. usage: jd_log LABEL KIND FILE LATER FROM KEEP_BYTES SCAN_BYTES
jd_log() {
  local from=$5 size stretch=65536 count=$(($7 / 3 / 65536))
  [ -f "$3" ] && [ -r "$3" ] || return 0
  ! jd_is_later "$3" "$4" || { printf '\n%s\n' "$jd_section $1 later"; return; }
  size=$(($(wc -c <"$3")))
  [ "$from" -le "$size" ] || from=0
  printf '\n%s ' "$jd_section $1 $2 $from $size"
  if [ $((size - from)) -le "$6" ]; then
    echo "$((size - from)) whole"
    [ "$from" = "$size" ] || jd_bytes "$3" "$from" $((size - from))
  elif [ $((size - from)) -le "$7" ]; then
    echo "$((size - from)) reduced"
    jd_bytes "$3" "$from" $((size - from)) | jd_reduce "$6"
  else
    [ "$count" -le 64 ] || stretch=$((stretch * count / 64)) count=64
    echo "$((count * stretch)) reduced"
    jd_stretches "$3" "$from" "$size" "$count" "$stretch" | jd_reduce "$6"
  fi
}
