# shellcheck shell=bash
@environment@
file=@file@
[ ! -r "$file.jsonl" ] || file=$file.jsonl
command -v qacct >/dev/null && [ -r "$file" ] || { echo @absent@; exit; }
export owner=@owner@ ids=@ids@ since=@since@ before=@before@
set -o pipefail
# Columns are those of accounting(5); some versions count milliseconds, or write JSON.
# Each process that a parallel job starts has a record, which qacct prints as if it were the job's own.
tail -c @bytes@ "$file" | awk -F : -v OFS=: -v CONVFMT=%.3f '
  BEGIN { count = split(ENVIRON["ids"], ids, " "); while (count) wanted[ids[count--]] = 1 }
  /^[{]/ { if (index($0, ENVIRON["owner"]) && !/"pe_taskid":"[0-9]/) print; next }
  $4 != ENVIRON["owner"] { next }
  { for (at = 42; at <= NF; at++) if ($at ~ /^[0-9]+[.][A-Za-z]/) { cpu[$6, $36] += $37; next }
    if (($6, $36) in cpu) { $37 += cpu[$6, $36]; delete cpu[$6, $36] }
    end = $11 > 1e11 ? $11 / 1000 : $11 + 0 }
  $6 in wanted || end >= ENVIRON["since"] + 0 && end < ENVIRON["before"] + 0' |
  qacct -f /dev/stdin -o "$owner" -j | awk '/^(@fields@) /' && echo @end@
