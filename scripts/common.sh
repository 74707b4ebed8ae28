# shellcheck shell=bash
# Sourced by the scripts that need the development tools. It changes to the top of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=${XDG_CACHE_HOME:-$HOME/.cache}/mfmafrag/tools

# Debian 12 has no Catch2 3, ruff or Playwright. The two halves of Playwright must be of one version.
conda_packages=(catch2=3 cli11=2 nlohmann_json=3 ruff=0.16 mypy=2.3 playwright=1.58 playwright-python=1.58)

has_conda_tools() { [[ -e $tools/packages && $(<"$tools/packages") == "${conda_packages[*]}" ]]; }

install_conda_tools() {
  ! has_conda_tools || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, which fetches ${conda_packages[*]} from conda-forge" >&2
    return 1
  fi
  echo "Installing from conda-forge in $tools: ${conda_packages[*]}"
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge "${conda_packages[@]}" >/dev/null
  echo "${conda_packages[*]}" >"$tools/packages"
}

install_debian_tools() {
  scripts/install-debian ccache cmake g++ make git ninja-build clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev \
    python3 shellcheck
}
