# shellcheck shell=bash
# Reads lines of "LABEL FILE". For each file with samples, prints "== LABEL", its header and its last sample.
jd_last_samples() {
  awk '{
    file = substr($0, length($1) + 2); header = last = ""
    while ((getline line <file) > 0) {
      if (line ~ /^sampling,/) { header = line; last = "" }
      if (line ~ /^sample,.* \.$/) last = line
    }
    close(file)
    if (last != "") print "== " $1 "\n" header "\n" last
  }'
}
