# What tools/run, tools/test and tools/lint share: installing what is missing, and building. Source it from bash.
# It writes only to stderr and leaves stdin alone, so that the command's own streams stay clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${LOOMFFT_BUILD_DIR:-$root/build}")
venv=$root/.venv
jobs=${LOOMFFT_JOBS:-$(nproc)}
build_packages=(g++ cmake ninja-build libhwy-dev libpthreadpool-dev libfmt-dev libcli11-dev
                nlohmann-json3-dev libxxhash-dev)
test_packages=(make libgtest-dev libgmock-dev libfftw3-dev locales pkg-config python3-dev binutils clang-tidy-14)
test_needs=() # functions that install what else the tests need
for file in "$root"/tools/needs/*.sh; do
  [[ ! -e $file ]] || source "$file"
done

say() { echo "loomfft: $*" >&2; }

# Shows a command's output only if it fails, and then ends the script.
quietly() {
  local output
  if ! output=$("$@" 2>&1 </dev/null); then
    echo "$output" >&2
    say "this failed: $*"
    exit 1
  fi
}

need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "there is no apt-get here, so your system's versions of these must be installed already: $*"
    return
  fi
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "there is no sudo here. As root, run: apt-get install ${missing[*]}"
      exit 1
    fi
    sudo=(sudo)
  fi
  say "installing ${missing[*]}"
  local in_turn=(flock --close "$root/tools/setup.sh" "${sudo[@]}") # with other scripts, since apt-get does not wait
  # One unreachable source fails the update, but need not fail the installation.
  "${in_turn[@]}" apt-get update -qq >&2 </dev/null || true
  quietly "${in_turn[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

need_venv() {
  [[ -x $venv/bin/pip && -x $venv/bin/python ]] && return
  need_packages python3 python3-venv ca-certificates
  quietly python3 -m venv --clear "$venv"
}

# uv unpacks PyTorch in half of pip's time, but would pass over an index that pip has been given.
install_with_uv() {
  [[ $("$venv/bin/python" -m pip config list) != *index* ]] &&
    "$venv/bin/python" -m pip install --only-binary :all: uv &&
    "$venv/bin/python" -m uv pip install --python "$venv/bin/python" --cache-dir "$venv/uv-cache" "$@"
}

need_python_tools() {
  need_venv
  cmp -s "$root/tools/requirements.txt" "$venv/requirements.txt" && return
  say "installing tools/requirements.txt into .venv"
  install_with_uv -r "$root/tools/requirements.txt" >/dev/null 2>&1 </dev/null ||
    quietly "$venv/bin/python" -m pip install --no-compile -r "$root/tools/requirements.txt"
  rm -rf "$venv/uv-cache"
  cp "$root/tools/requirements.txt" "$venv/requirements.txt"
}

# The newest CUDA that the NVIDIA driver and its GPUs take, such as 12.4. Nothing without a driver.
driver_cuda_version() {
  local version oldest
  version=$(nvidia-smi 2>/dev/null | sed -nE 's/.*CUDA[A-Z ]* Version *: *([0-9]+\.[0-9]+).*/\1/p' | head -n 1) || true
  [[ $version ]] || return 0
  # CUDA 13 has dropped the GPUs before sm_75.
  oldest=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -n | head -n 1) || true
  if [[ $oldest =~ ^[0-9]+$ ]] && ((oldest < 75 && ${version%.*} > 12)); then version=12.9; fi
  echo "$version"
}

# Prints the first NVRTC of CUDA major version $1 in the folders that follow.
find_nvrtc() {
  local name=libnvrtc.so.$1 folder
  [[ $1 != 11 ]] || name=libnvrtc.so.11.2
  for folder in "${@:2}"; do
    if [[ $folder && -e $folder/$name ]]; then
      echo "$folder/$name"
      return
    fi
  done
}

# Makes an NVRTC for CUDA version $1 available, from NVIDIA's wheel if the machine has none.
need_nvrtc() {
  [[ -z ${LOOMFFT_NVRTC:-} ]] || return 0
  local major=${1%.*} minor=${1#*.} folders found number wheel=nvidia-cuda-nvrtc
  IFS=: read -ra folders <<<"${LD_LIBRARY_PATH:-}:${CUDA_HOME:-/usr/local/cuda}/lib64"
  mapfile -t -O "${#folders[@]}" folders < <(/sbin/ldconfig -p | sed -nE 's|.*=> (.*)/libnvrtc\.so.*|\1|p')
  for ((number = major; number >= (major < 12 ? major : 12); --number)); do
    found=$(find_nvrtc "$number" "${folders[@]}")
    if [[ $found ]]; then
      export LOOMFFT_NVRTC=$found
      return
    fi
  done

  found=$(find_nvrtc "$major" "$venv"/lib/python*/site-packages/nvidia/*/lib)
  if [[ -z $found ]]; then
    ((major >= 13)) || wheel+=-cu$major
    need_venv
    say "installing NVIDIA's run-time compiler, $wheel, into .venv"
    quietly "$venv/bin/python" -m pip install "$wheel>=$major,<$major.$((minor + 1))"
    found=$(find_nvrtc "$major" "$venv"/lib/python*/site-packages/nvidia/*/lib)
  fi
  if [[ -z $found ]]; then
    say "$wheel holds no libnvrtc.so.$major: set LOOMFFT_NVRTC to the path of one"
    exit 1
  fi
  # NVRTC loads its built-ins by name, from the library path.
  export LOOMFFT_NVRTC=$found LD_LIBRARY_PATH=${found%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# The arguments go to CMake. Settings that are not named keep their values.
configure() {
  local first=()
  if [[ ! -e $build/CMakeCache.txt ]]; then
    first=(-G Ninja)
    if command -v ccache >/dev/null; then first+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  quietly cmake -S "$root" -B "$build" "${first[@]}" "$@"
}

configure_with_tests() {
  need_packages "${build_packages[@]}" "${test_packages[@]}" "$@"
  need_python_tools
  local need
  for need in "${test_needs[@]}"; do "$need"; done
  configure -DLOOMFFT_BUILD_TESTS=ON -DLOOMFFT_BUILD_COMMAND=ON -DLOOMFFT_BUILD_PYTHON=ON -DLOOMFFT_BUILD_MPI=ON \
    -DLOOMFFT_WERROR="${LOOMFFT_WERROR:-OFF}" -DPython_EXECUTABLE="$venv/bin/python"
}
