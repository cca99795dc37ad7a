# shellcheck shell=bash
# A list has a line "SHA256.MODE ./PATH" for each file, and is sorted. The path starts in column 70.

# Takes paths that end with NUL.
jd_sums() {
  if type sha256sum >/dev/null 2>&1; then xargs -0 sha256sum; else xargs -0 shasum -a 256; fi
}

jd_paths() {
  cut -c 70- | tr '\n' '\0'
}

# Prints the lines whose file has, or has not, the listed content. usage: jd_select same|different LIST
jd_select() {
  { jd_paths <"$2" | jd_sums 2>/dev/null; echo; cat "$2"; } | awk -v wanted="$1" '
    !is_list { if ($0 == "") is_list = 1; else seen[substr($0, 1, 64) substr($0, 67)]; next }
    ((substr($0, 1, 64) substr($0, 70)) in seen) == (wanted == "same")'
}
