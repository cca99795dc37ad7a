# shellcheck shell=bash

# Reads a submission's event log, which HTCondor writes on the login node whatever becomes of its history.
# Prints a line for each job that has ended, then: tally JOBS ENDED SUCCEEDED (open | complete | incomplete)
# usage: jd_events LOG TOKEN
jd_events() {
  awk -v token="$2" -v OFS='\037' '
    function seconds(days, clock,  part) { split(clock, part, ":"); return ((days * 24 + part[1]) * 60 + part[2]) * 60 + part[3] }
    function tell(how) {
      print "event", cluster, proc, token, array, how, code, starts[proc] + 0, queued[proc], started[proc], time, host[proc], cpu, memory[proc], reason, "."
    }
    BEGIN { making = "complete" }
    /^[0-9][0-9][0-9] \(/ {
      event = $1; split(substr($2, 2), id, "."); cluster = id[1] + 0; proc = id[2] + 0; time = $3 "T" $4
      line = 0; how = code = cpu = ""
      if (event == "001") host[proc] = match($0, /alias=[^&>]+/) ? substr($0, RSTART + 6, RLENGTH - 6) : ""
      next
    }
    $0 != "..." {
      line++
      if (event == "000" && $1 == "array") array = "true"
      if (event == "005" && line == 1) { how = /Abnormal/ ? "signal" : "exit"; code = $NF + 0 }
      if (event == "005" && /Run Remote Usage/) cpu = seconds($2, $3) + seconds($5, $6)
      if (event == "006" && /MemoryUsage/) memory[proc] = $1
      if (event == "009" && line == 1) { how = "removed"; reason = substr($0, 2) }
      if (event == "036" && line == 1) how = /Complete/ ? "complete" : "incomplete"
      next
    }
    event == "000" { jobs++; queued[proc] = time }
    event == "001" { starts[proc]++; started[proc] = time }
    (event == "005" || event == "009") && !(proc in done) {
      done[proc] = 1; ended++
      if (how == "exit" && code == 0) good++
      tell(how ? how : "removed")
    }
    event == "035" { making = "open" }
    event == "036" { making = how; if (how == "incomplete") tell("unmade") }
    END { printf "tally %d %d %d %s\n", jobs, ended, good, making }
  ' "$1"
}
