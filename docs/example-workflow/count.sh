#!/bin/bash
# Prints how many of a sample's reads hold each motif.
while read -r motif; do
  printf '%s\t%s\t%s\n' "$1" "$motif" "$(grep -c "$motif" "$2")"
done <motifs.txt
