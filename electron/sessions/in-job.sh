# shellcheck shell=bash disable=SC2154
# Makes a job a session. The file session.ATTEMPT tells that it is ready, and only the user can read it.

# usage: jd_publish < CONTENT
jd_publish() {
  umask 077
  cat >"$jd_directory/session.new" && mv "$jd_directory/session.new" "$jd_directory/session.$jd_restarts"
}

# Keeps the job's environment for the shells that are opened in it.
jd_offer_shell() {
  (
    unset PWD OLDPWD SHLVL TERM PS1
    { export -p && declare -fx; } | jd_publish
  )
}

jd_listens() {
  (exec 3<>"/dev/tcp/127.0.0.1/$JOBDECK_SESSION_PORT") 2>/dev/null
}

# It outlasts a cancel, so that the server's last words reach the log.
jd_hide_secret() {
  local line
  trap '' HUP INT TERM
  while IFS= read -r line || [ -n "$line" ]; do
    printf '%s\n' "${line//$JOBDECK_SESSION_SECRET/[secret]}"
  done
}

# Chooses the server's port and secret, and publishes them once it listens. usage: jd_offer_server LOGIN_NODE
jd_offer_server() {
  JOBDECK_SESSION_SECRET=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
  [ "${#JOBDECK_SESSION_SECRET}" = 48 ] || return
  # Below the ports that the system hands out by itself.
  while JOBDECK_SESSION_PORT=$((20000 + RANDOM % 12000)) && jd_listens; do :; done
  JOBDECK_SESSION_HOST=0.0.0.0
  [ "$(uname -n)" != "$1" ] || JOBDECK_SESSION_HOST=127.0.0.1
  export JOBDECK_SESSION_HOST JOBDECK_SESSION_PORT JOBDECK_SESSION_SECRET
  (
    until jd_listens; do sleep 0.5 && kill -0 $$ || exit; done
    echo "$(uname -n) $JOBDECK_SESSION_PORT $JOBDECK_SESSION_SECRET" | jd_publish
  ) </dev/null >/dev/null 2>&1 &
  exec 2> >(jd_hide_secret >&2) > >(jd_hide_secret)
}
