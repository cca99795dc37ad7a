# shellcheck shell=bash
@environment@
@withTimeout@
# scontrol exits with 0 whether or not it found the script. grep passes on all that it printed.
@write@ | grep -a '' || @sacct@ --user="$(id -u)" | awk '/^Batch Script for / && n++ { exit } 1'
