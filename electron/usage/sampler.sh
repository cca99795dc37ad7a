# shellcheck shell=bash disable=SC2154
# Runs beside the user's script, and records what the job uses of this node. docs/internals.md has the format.

jd_list_processes() {
  if [ -r /proc/self/stat ]; then
    # What the scheduler starts for the job, such as the tasks of srun, does not descend from the wrapper.
    echo @marked
    [ -z "${!jd_job_variable}" ] || grep -lFw -e "$jd_job_variable=${!jd_job_variable}" /proc/[0-9]*/environ
    echo @stat
    cat /proc/[0-9]*/stat
  else
    echo @ps
    ps -A -o pid= -o ppid= -o time= -o rss=
  fi
}

# In the form of nvidia-smi. The kernel numbers the GPUs as ROCm does, and hides those that the job may not use.
jd_list_amd_gpus() {
  local number=0 index=0 node name value device id uuid percent used total file
  while node=$jd_sys/class/kfd/kfd/topology/nodes/$((number++)) && [ -d "$node" ]; do
    device=
    while read -r name value; do
      [ "$name" != drm_render_minor ] || device=$jd_sys/class/drm/renderD$value/device
    done <"$node/properties"
    { read -r id <"$node/gpu_id" && read -r used <"$device/mem_info_vram_used"; } || continue
    read -r total <"$device/mem_info_vram_total"
    read -r percent <"$device/gpu_busy_percent" || percent=
    read -r uuid <"$device/unique_id" || uuid=$id
    echo "$((index++)), GPU-$uuid, $percent, $((used >> 20)), $((total >> 20))"
    for file in "$jd_sys"/class/kfd/kfd/proc/*/"vram_$id"; do
      name=${file%/*}
      read -r used <"$file" && [ $((used >> 20)) -gt 0 ] && echo "GPU-$uuid, ${name##*/}, $((used >> 20))"
    done
  done
}

jd_list_gpus() {
  echo @gpus
  if type -P nvidia-smi >/dev/null; then
    timeout -s KILL 10 nvidia-smi --format=csv --query-gpu=index,uuid,utilization.gpu,memory.used,memory.total &&
      timeout -s KILL 10 nvidia-smi --format=csv --query-compute-apps=gpu_uuid,pid,used_gpu_memory && return
  fi
  jd_list_amd_gpus
}

# Appends a sample, and prints the state that the next call needs. usage: jd_sample CLOCK STATE
jd_sample() {
  { jd_list_processes; jd_list_gpus; } | JD_FILE=$jd_usage_file JD_STATE=$2 JD_GPUS=$jd_given_gpus awk \
    -v clock="$1" -v wrapper=$$ -v sparse="$((jd_usage_bytes == 0))" '
    function most(a, b) { return a + 0 > b + 0 ? a + 0 : b + 0 }
    function number(text) { return text ~ /^[0-9]/ ? text + 0 : "" }
    function write(line) { print line " ." >>ENVIRON["JD_FILE"] }
    function read_sizes(file,   line, words) {
      split("", kb)
      while ((getline line <file) > 0) { split(line, words, /:?[ \t]+/); kb[words[1]] = words[2] }
      close(file)
    }
    function root_of(pid) { while (has_proc && parent[pid] in ours) pid = parent[pid]; return pid }
    function find_processes(   pid, added) {
      ours[wrapper]
      do {
        added = 0
        for (pid in parent) if (!(pid in ours) && parent[pid] in ours) { ours[pid]; added = 1 }
      } while (added)
    }
    # A process hands its CPU time to the parent that waits for it. That of a tree which has gone is carried over.
    function measure_cpu(   pid, key, live, trees) {
      for (pid in ours) if (pid in cpu) { trees["tree" root_of(pid)] += cpu[pid]; live += cpu[pid] }
      for (key in state) if (key ~ /^tree/ && !(key in trees)) { if (!(substr(key, 5) in cpu)) state["gone"] += state[key]; state[key] = "" }
      for (key in trees) state[key] = trees[key]
      state["gone"] = most(state["gone"], state["cpu"] - live)
      state["cpu"] = state["gone"] + live
    }
    # Mapped files are left out, as the system takes them back when memory is short.
    function measure_memory(   pid, sum, largest, whole, share) {
      for (pid in ours) {
        if (has_proc) { read_sizes("/proc/" pid "/status"); size[pid] = "RssAnon" in kb ? kb["RssAnon"] + kb["RssShmem"] : kb["VmRSS"] }
        sum += size[pid]; largest = most(largest, size[pid])
      }
      if (!has_proc || sum - largest < 50000) { state["share"] = ""; return sum / 1024 }
      # Forked workers share pages. Finding out how many walks all of them, so it is done less often for more memory.
      if (state["share"] == "" || now - state["shareAt"] >= sum / 250000) {
        for (pid in ours) if (size[pid] > 0) {
          read_sizes("/proc/" pid "/smaps_rollup"); whole += size[pid]
          share += "Pss_Anon" in kb ? kb["Pss_Anon"] + kb["Pss_Shmem"] : kb["Rss"] > 0 ? size[pid] * kb["Pss"] / kb["Rss"] : size[pid]
        }
        state["share"] = share / whole; state["shareAt"] = now
      }
      return sum * state["share"] / 1024
    }
    # Those on which its processes hold memory. If it was given more, also those that the scheduler has named.
    function find_gpus(   at, count, given, gpu, in_use) {
      for (at = 1; at <= apps; at++) if (app_pid[at] in ours) { if (!(app_gpu[at] in own)) in_use++; own[app_gpu[at]] += app_mb[at] }
      count = split(ENVIRON["JD_GPUS"], given, ",")
      if (count > in_use) for (at = 1; at <= count; at++) for (gpu = 0; gpu < gpus; gpu++)
        if (given[at] ~ /^[0-9]+$/ ? given[at] + 0 == gpu || count == gpus : given[at] ~ /^GPU-./ && index(uuid[gpu], given[at]) == 1) named[uuid[gpu]]
    }
    function measure_gpus(   gpu, id, mb, list, sum, known, used) {
      for (gpu = 0; gpu < gpus; gpu++) if ((id = uuid[gpu]) in own || id in named) {
        if (!(id in state)) { write("gpu," gpu "," id "," total_mb[gpu]); state[id] = now }
        used += id in own || percent[gpu] > 0
        mb = id in own && own[id] > 0 ? own[id] : used_mb[gpu]
        if (mb != "") state["gpuPeak"] = most(state["gpuPeak"], mb)
        if (percent[gpu] != "") { sum += percent[gpu]; known++ }
        if (percent[gpu] != "0") state[id] = now
        idle = most(idle, now - state[id])
        list = list "," gpu ":" percent[gpu] ":" mb
      }
      if (known) { state["gpuSum"] += sum / known * (now - state["at"]); state["gpuTime"] += now - state["at"] }
      if (list != "") state["gpusUsed"] = most(state["gpusUsed"], used)
      return list
    }
    BEGIN {
      CONVFMT = "%.2f"; gpus = 0
      for (at = split(ENVIRON["JD_STATE"], words, " "); at > 0; at -= 2) state[words[at - 1]] = words[at] + 0
      now = clock - state["start"]
    }
    /^@/ { part = $0; next }
    part == "@marked" { split($0, words, "/"); ours[words[3]] }
    part == "@stat" { has_proc = 1; pid = $1; sub(/^.*\) /, ""); parent[pid] = $2; cpu[pid] = ($12 + $13 + $14 + $15) / 100 }
    part == "@ps" {
      parent[$1] = $2; size[$1] = $4; count = split($3, words, /[-:]/)
      cpu[$1] = words[count] + 60 * words[count - 1] + 3600 * (count > 2 ? words[count - 2] : 0) + 86400 * (count > 3 ? words[1] : 0)
    }
    part == "@gpus" && split($0, words, ", ") > 2 {
      if ($0 ~ /^GPU-/) { app_gpu[++apps] = words[1]; app_pid[apps] = words[2]; app_mb[apps] = number(words[3]) }
      if ($0 ~ /^[0-9]/) { uuid[gpus] = words[2]; percent[gpus] = number(words[3]); used_mb[gpus] = number(words[4]); total_mb[gpus++] = number(words[5]) }
    }
    END {
      if (!(wrapper in cpu)) exit 1
      find_processes(); measure_cpu(); find_gpus()
      memory = int(measure_memory() + 0.5); list = measure_gpus()
      state["peak"] = most(state["peak"], memory); state["at"] = now
      if (!sparse || now >= 1.25 * state["wroteAt"] || state["peak"] > 1.1 * state["wrotePeak"]) {
        mean = state["gpuTime"] > 0 ? state["gpuSum"] / state["gpuTime"] : ""
        write("sample," now "," state["cpu"] "," memory "," state["peak"] "," mean "," state["gpuPeak"] "," state["gpusUsed"] "," int(idle) list)
        state["wroteAt"] = now; state["wrotePeak"] = state["peak"]
      }
      for (key in state) if (state[key] != "") printf "%s %.4f ", key, state[key]
    }'
}

# Halves the file. The latest samples stay as they are, and the others are spread evenly over the run.
jd_thin_samples() {
  awk -F, '
    { line[NR] = $0; at[NR] = $1 == "sample" ? $2 + 0 : -1 }
    END {
      for (n = 1; n <= NR; n++) if (at[n] < 0 || n > NR * 7 / 8 || at[n] >= due) {
        print line[n]
        if (at[n] >= 0) due = at[n] + at[NR] / (NR * 3 / 8)
      }
    }' "$jd_usage_file" >"$jd_usage_file.new" && mv -f "$jd_usage_file.new" "$jd_usage_file"
}

jd_begin_samples() {
  [ "$jd_usage_bytes" = 0 ] || : >"$jd_usage_file"
  echo "sampling,$jd_restarts,$(uname -n),$(($(date +%s) - SECONDS)) ." >>"$jd_usage_file"
}

jd_read_clock() { read -r clock _ </proc/uptime || clock=$SECONDS; }

# How long to wait so that all sampling so far has cost at most 0.4% of a core. A tick is 10 ms.
jd_next_pause() {
  local stat
  if [ "$SECONDS" -lt 120 ]; then pause=10; else pause=30; fi
  read -r stat </proc/self/stat || return
  # shellcheck disable=SC2086
  set -- ${stat##*) }
  stat=$(((${12} + ${13} + ${14} + ${15}) * 5 / 2 - SECONDS))
  [ "$stat" -le "$pause" ] || pause=$stat
}

# Its input is a pipe that closes when the wrapper ends, however that happens.
jd_sampler() {
  local clock state next since pause=5 has_header=
  # shellcheck disable=SC2086
  trap '' $jd_signals
  export LC_ALL=C
  SECONDS=0
  jd_read_clock
  state="start $clock"
  while since=$SECONDS && ! read -r -t "$pause" && [ $((SECONDS - since + 1)) -ge "$pause" ] && kill -0 $$; do
    [ -n "$has_header" ] || { jd_begin_samples && has_header=yes; }
    jd_read_clock
    next=$(jd_sample "$clock" "$state") && state=$next
    [ "$jd_usage_bytes" = 0 ] || [ "$(wc -c <"$jd_usage_file")" -le "$jd_usage_bytes" ] || jd_thin_samples
    jd_next_pause
  done
}

# On Windows, a shell sees only stand-ins for the job's programs.
jd_start_sampler() {
  case $OSTYPE in msys* | cygwin*) ;; *) exec 6> >(exec >/dev/null 2>&1 7>&- && jd_sampler) ;; esac
}

# The exact CPU time of all that the wrapper has waited for, which includes the time since the last sample.
jd_end_sampler() {
  [ "$SECONDS" -lt 5 ] || [ ! -s "$jd_usage_file" ] || times >>"$jd_usage_file"
} 2>/dev/null
