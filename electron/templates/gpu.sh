#!/bin/bash
set -euo pipefail

echo "GPUs given: ${CUDA_VISIBLE_DEVICES:-${ROCR_VISIBLE_DEVICES:-none named}}"
if command -v nvidia-smi >/dev/null; then nvidia-smi -L; fi
"${PROGRAM/#\~/$HOME}" "$@"
