# Paths are relative to this file. It runs as it stands.
defaults:
  time: 10m
steps:
  prepare:
    run: echo Hello > greeting.txt
    outputs: greeting.txt
  greet:
    needs: [prepare]
    foreach: [alpha, beta, gamma]
    run: echo "$(cat greeting.txt), $item" > "out/$item.txt"
    outputs: out/$item.txt
  gather:
    needs: [greet]
    run: cat $(outputs_of greet)
