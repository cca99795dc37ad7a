#!/bin/bash
# Estimates pi by throwing darts at a square, and reports as it goes.
hits=0
for round in $(seq 12); do
  more=$(awk -v seed="$RANDOM" 'BEGIN { srand(seed); for (i = 0; i < 100000; i++) n += rand()^2 + rand()^2 < 1; print n }')
  hits=$((hits + more))
  estimate=$(LC_ALL=C awk "BEGIN { printf \"%.5f\", 4 * $hits / ($round * 100000) }")
  echo "round $round of 12: pi is about $estimate"
  sleep 1
done
echo "{\"pi\": $estimate, \"darts\": 1200000}" >"$JOBDECK_RESULTS"
