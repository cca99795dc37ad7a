# shellcheck shell=bash
# Without a terminal, nothing tells a program that its SSH connection has gone. This ends it when sshd has ended.
if [ "${jd_watched-}" != $$ ] && kill -0 "$PPID" 2>/dev/null; then
  jd_watched=$$
  (
    while sleep 1 && kill -0 $$; do kill -0 "$PPID" || kill -TERM 0; done
  ) </dev/null >/dev/null 2>&1 &
fi
