# shellcheck shell=bash
# Shared by the scripts in this directory, which run from the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CTEST_PARALLEL_LEVEL=$JOBS CTEST_OUTPUT_ON_FAILURE=1
# Bytecode is compiled on import instead, and most modules of the dependencies are never imported.
pip_install() { pip install --quiet --no-compile "$@"; }

# Stops unless CMake 4.4 and a compiler exist. CMake checks the compiler's version.
check_toolchain() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  if printf '%s\n' 4.4 "${version:-0}" | sort --check=quiet --version-sort && ${CXX:-c++} --version &>/dev/null; then
    return 0
  fi
  echo "Origami requires CMake 4.4 (found: ${version:-none}) and GCC 16 (${CXX:-c++}: $(${CXX:-c++} -dumpversion \
    2>/dev/null || echo none)). Install them as docs/install.md describes." >&2
  return 1
}

# Installs what is missing of the named lists in packages.txt. Without apt, CMake downloads the libraries.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local list package missing=() as_root=()
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done < <(sed -n "s/^$list: //p" scripts/packages.txt | xargs -n 1)
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

declare -A job_pids=()

terminate_jobs() {
  local pid
  for pid in "${job_pids[@]}"; do kill -- "-$pid" 2>/dev/null || true; done
}

# Runs the remaining arguments in the background as job $1, in a process group that is terminated if the script exits.
start_job() {
  mkdir -p build
  trap terminate_jobs EXIT
  set -m
  "${@:2}" </dev/null &>"build/$1.log" &
  job_pids[$1]=$!
  set +m
}

# Waits for job $1, prints its output, and returns its exit status.
wait_for_job() {
  local status=0
  wait "${job_pids[$1]}" || status=$?
  unset "job_pids[$1]"
  cat "build/$1.log"
  return "$status"
}

# Creates and enters the Python environment that the tests and the linters use.
enter_venv() {
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  PATH=$PWD/build/venv/bin:$PATH
}
