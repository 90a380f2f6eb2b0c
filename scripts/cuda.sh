# shellcheck shell=bash disable=SC2154 # common.sh, which sources this file, sets $root.
# cuda.sh: fills the gaps of a CUDA installation with parts that fit the driver and the GPUs. A version is 1202 for 12.2.

# Reads text, and prints the first version that follows words matching the pattern $1.
version_after() {
  if [[ $(cat) =~ $1\ *([0-9]+)\.([0-9]+) ]]; then echo $((BASH_REMATCH[1] * 100 + BASH_REMATCH[2])); fi
}

cuda_program() {
  PATH="$PATH:${CUDA_HOME:-/nonexistent}/bin:${CUDA_PATH:-/nonexistent}/bin:/usr/local/cuda/bin:/opt/cuda/bin" \
    command -v "$1"
}

# Nothing, if there is no such program.
version_of_program() { { "$(cuda_program "$1")" --version || true; } 2>/dev/null | version_after release; }

# Nothing, unless nvcc has NVRTC beside it.
toolkit_version() {
  local nvcc
  nvcc=$(cuda_program nvcc) || return 0
  for nvcc in "$nvcc" "$(realpath "$nvcc")"; do
    if compgen -G "${nvcc%/*}/../include/nvrtc.h" || compgen -G "${nvcc%/*}/../targets/*/include/nvrtc.h"; then
      version_of_program nvcc >&3
      return
    fi
  done 3>&1 >/dev/null
}

# Nothing, unless that package is in .tools.
version_in_tools() { { compgen -G "$root/.tools/conda-meta/$1-[0-9]*.json" || true; } | version_after "/$1-"; }

# Sets `oldest` and `newest` to the versions that can serve this machine, and `preferred` to the newest worth installing.
find_fitting_versions() {
  local driver capability
  oldest=1200 newest=1399 preferred=1300
  while read -r capability; do
    case $capability in
      7.[02]) newest=1299 ;;
      10.0 | 12.0) oldest=$((oldest > 1208 ? oldest : 1208)) ;;
      10.3 | 12.1) oldest=$((oldest > 1209 ? oldest : 1209)) ;;
      11.0) oldest=1300 ;;
      1[0-9].[0-9]) oldest=1301 preferred=1399 ;;
    esac
  done < <(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null)
  driver=$({ nvidia-smi 2>/dev/null || true; } | version_after 'CUDA[A-Z ]* Version *:')
  if ((${driver:-1200} < 1200)); then
    say "This driver is too old for dogcat, which needs one for CUDA 12: release 525 or later."
    driver=1200
  fi
  # A driver loads the machine code of any compiler of its major version, but only the PTX of those up to its own.
  if [[ -n $driver ]]; then
    newest=$((newest < driver / 100 * 100 + 99 ? newest : driver / 100 * 100 + 99))
    preferred=$((preferred < driver ? preferred : driver))
  fi
  preferred=$((preferred < newest ? preferred : newest))
}

install_cuda_tools() {
  local oldest newest preferred compiler disassembler wanted=()
  find_fitting_versions
  fits() { ((${1:-0} >= oldest && ${1:-0} <= newest)); }

  # The program looks in .tools first.
  compiler=$(version_in_tools cuda-nvrtc)
  : "${compiler:=$(toolkit_version)}"
  if fits "$compiler"; then
    preferred=$((compiler > preferred ? compiler : preferred))
  else
    compiler=$preferred
    wanted+=(cuda-nvrtc-dev cuda-cudart-dev cuda-cccl cuda-nvcc-impl)
  fi
  for disassembler in "$(version_in_tools cuda-nvdisasm)" "$(version_of_program nvdisasm)" missing; do
    if [[ $disassembler == missing ]]; then
      wanted+=(cuda-nvdisasm)
    elif fits "$disassembler" && ((disassembler >= compiler)); then
      break
    fi
  done
  ((${#wanted[@]})) || return 0
  install_tools "cuda-version>=12,<=$((preferred / 100)).$((preferred % 100))" "${wanted[@]}"
}
