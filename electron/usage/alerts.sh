# shellcheck shell=bash
# Reads lines of "LABEL COUNT FILE". For each file with samples, prints "== LABEL", its header and its last COUNT samples.
jd_last_samples() {
  awk '{
    file = substr($0, length($1) + length($2) + 3); header = ""; seen = 0
    while ((getline line <file) > 0) {
      if (line ~ /^sampling,/) { header = line; seen = 0 }
      if (line ~ /^sample,.* \.$/) last[seen++ % $2] = line
    }
    close(file)
    if (seen > 0) print "== " $1 "\n" header
    for (at = (seen > $2 ? seen - $2 : 0); at < seen; at++) print last[at % $2]
  }'
}
