name: motifs
defaults: { time: 5m, memory: 100M }
steps:
  index:
    run: printf '%s\n' $MOTIFS > motifs.txt
    env: { MOTIFS: GATC CCGG }
    outputs: motifs.txt
  trim:
    foreach: samples.csv
    run: ./trim.sh "$reads" > "trimmed/$sample.txt"
    inputs: $reads
    outputs: trimmed/$sample.txt
  count:
    foreach: samples.csv
    needs: [index, trim]
    run: ./count.sh "$sample" "$(outputs_of trim)" > "counts/$sample.tsv"
    outputs: counts/$sample.tsv
    retries: 1
  report:
    needs: [count]
    run: outputs_of count | while read -r file; do cat "$file"; done > report.tsv
    outputs: report.tsv
