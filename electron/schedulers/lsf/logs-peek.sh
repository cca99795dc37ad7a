# shellcheck shell=bash
@environment@
# bpeek prints both streams, each under a banner, with an empty line between them.
bpeek @job@ | awk -v current=stdout -v wanted=@stream@ '/^<< output from std(out|err) >>$/ { if ($4 == "stderr") current = "stderr"; blank = blank && current != "stderr"; next }
current != wanted { next }
blank { print "" }
{ blank = $0 == "" } !blank'
