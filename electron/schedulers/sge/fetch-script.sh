# shellcheck shell=bash
for copy in @spool@/*/job_scripts/@id@; do cat "$copy" && break; done 2>/dev/null; true
