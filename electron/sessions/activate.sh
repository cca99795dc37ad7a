# shellcheck shell=bash disable=SC1091
# Activates a virtualenv by its folder, or a conda environment by its name or folder.
jd_activate() {
  case $1 in \~/*) set -- "$HOME/${1#??}" ;; esac
  if [ -f "$1/pyvenv.cfg" ]; then
    . "$1/bin/activate"
    return
  fi
  if [ -d "$1/conda-meta" ]; then
    set -- "$(cd "$1" && pwd)"
  elif [ "$1" != "${1#*/}" ]; then
    echo "$1 is not the folder of a virtualenv or a conda environment." >&2
    return 1
  fi
  if command -v "${CONDA_EXE:-conda}" >/dev/null; then
    eval "$("${CONDA_EXE:-conda}" shell.bash hook)" && conda activate "$1"
  elif command -v "${MAMBA_EXE:-micromamba}" >/dev/null; then
    eval "$(PS1=${PS1-} "${MAMBA_EXE:-micromamba}" shell activate --shell bash "$1" || echo false)"
  elif [ -d "$1/conda-meta" ]; then
    export PATH=$1/bin:$PATH
  else
    echo "$1 is not the folder of an environment, and there is no conda to look for that name." >&2
    return 1
  fi
}
