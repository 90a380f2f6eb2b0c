# shellcheck shell=bash disable=SC2034 # The scripts that source this file use its variables.
# common.sh: what quickstart, test and lint share: installing what is missing, and building. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
readonly root
jobs=${DOGCAT_JOBS:-$(nproc)}
readonly jobs

# Debian's names.
readonly build_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev)
test_packages=(libgtest-dev libgmock-dev python3 python3-jsonschema python3-matplotlib ccache zsh fish dpkg-dev file)
# On Ubuntu this name brings in snapd, and a browser that the tests cannot use.
grep -qsi ubuntu /etc/os-release || test_packages+=(chromium)
readonly test_packages
readonly lint_packages=(git clang-22 clang-format-22 clang-tidy-22 shellcheck flake8 mypy)
readonly sanitize_packages=(clang-22 libclang-rt-22-dev libgtest-dev libgmock-dev python3)
# For CI alone: a workstation should not get daemons unasked. Their tests skip without them.
readonly ci_packages=(slurm-wlm munge)

# shellcheck source=scripts/cuda.sh
source "$root/scripts/cuda.sh"

say() { printf '\n==> %s\n' "$*" >&2; }

fail() {
  printf '%s: error: %s\n' "$0" "$*" >&2
  exit 3
}

# install_packages NAME...
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu, so nothing is installed. Your system's equivalents of these are needed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local as_root=() by_hand="run this as root, then try again: apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "packages are missing, and there is no sudo; $by_hand"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may have all that is needed.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null || fail "could not install them; $by_hand"
}

# install_tools NAME...: from conda-forge into .tools, where the build and the program both look.
# Without them dogcat still works, and says what it cannot do.
install_tools() {
  if ! command -v micromamba >/dev/null; then
    say "Going on without $*. conda-forge has them, if you install micromamba."
    return
  fi
  say "Installing $* from conda-forge into .tools"
  local action=create
  [[ -d $root/.tools/conda-meta ]] && action=install
  micromamba "$action" --quiet --yes --prefix "$root/.tools" --override-channels --channel conda-forge "$@" >&2 ||
    say "That failed; going on without them."
}

# configure FOLDER CMAKE_ARGUMENT...
configure() {
  local folder=$root/$1 options=()
  shift
  # A folder that was configured by hand keeps its generator.
  if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then options+=(-G Ninja); fi
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}" "$@" >&2
}

# One build serves the sanitized tests and the fuzzers. The driver does not start under ASan, and leaving CUDA out also
# proves that the project builds without it.
configure_sanitized() {
  install_packages "${build_packages[@]}" "${sanitize_packages[@]}"
  local options=(-DCMAKE_CXX_COMPILER="$(command -v clang++-22 || echo clang++)" -DCMAKE_BUILD_TYPE=Sanitize
    -DDOGCAT_BUILD_TESTS=ON -DDOGCAT_BUILD_FUZZERS=ON -DDOGCAT_WITH_CUDA=OFF
    -DCMAKE_CXX_FLAGS="-O0 -gline-tables-only -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS \
-fsanitize=address,undefined -fno-sanitize-recover=all")
  # When its compiler changes, CMake forgets the other options.
  grep -qs 'DOGCAT_BUILD_FUZZERS:BOOL=ON' "$root/build-sanitize/CMakeCache.txt" || rm -rf "$root/build-sanitize"
  configure build-sanitize "${options[@]}"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  say "Building in $folder"
  # With these, ccache serves one clone from another, and takes precompiled headers.
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros \
    cmake --build "$root/$folder" --parallel "$jobs" --target "${@:-all}" >&2
}
