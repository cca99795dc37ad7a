# shellcheck shell=bash
# Turns a second shell into a server for the bytes of files, which pass unencoded. It takes one request at a time.
# In:  MARK LENGTH SCRIPT on one line, the script escaped for printf %b. Unless LENGTH is 0, that many bytes follow:
#      a newline and the script's input. Another newline ends them.
# Out: what the script prints, and then MARK STATUS COMPLAINT MARK.

# Equal in two shells that are the same user in the same file system. A profile may enter a container, or another group.
jd_identity() {
  { id -u; id -G; ls -diL / /proc/self/ns/mnt; } 2>/dev/null
  return 0
}

# Prints the first line for a second shell, which gives it what the profiles and the setup line have given this one.
jd_print_start() {
  printf 'export PATH=%q LD_LIBRARY_PATH=%q; umask %q; jd_expected=%q\n' "$PATH" "$LD_LIBRARY_PATH" "$(umask)" "$(jd_identity)"
}

# Only with fullblock does dd take exactly so much from a pipe.
jd_take() {
  dd bs="$1" count=1 iflag=fullblock 2>/dev/null
}

# dd passes on nothing until it has all of the input, or the link has ended. The newline behind the input tells which.
jd_has_arrived() {
  read -r && read -r <&4
}

# shellcheck disable=SC2154
jd_carry() {
  local mark length script said
  export LC_ALL=C
  [ "$(jd_identity)" = "$jd_expected" ] && jd_take 1 </dev/null || exit
  exec 3>&1 4<&0
  # The mark keeps the bytes of a file from ever being taken for a script.
  while read -r mark length script && [ "$mark" = "$1" ]; do
    printf -v script %b "$script"
    if [ "$length" = 0 ]; then
      said=$(eval "$script" 2>&1 >&3 </dev/null)
    else
      said=$(jd_take "$length" | { jd_has_arrived && eval "$script"; } 2>&1 >&3)
    fi
    printf '%s %s %s%s' "$1" $? "$said" "$1"
  done
  exit
}
