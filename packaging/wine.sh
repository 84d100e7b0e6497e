#!/usr/bin/env bash
# On Debian, with micromamba: build the Windows installer under Wine, and install and test it there.
# The result is for checking. It has an older Qt than a release.
#
#   packaging/wine.sh                 everything
#   packaging/wine.sh python ARG...   Windows Python, as in: packaging/wine.sh python -m pytest
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/wine
python=$home/python
on_z() { echo "Z:${1//\//\\}"; }

export LANG=C.UTF-8 WINEDEBUG=-all WINEPREFIX=$home/prefix
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b'
export WINEQT_QPA_PLATFORM=offscreen WINEQT_QPA_FONTDIR='Z:\usr\share\fonts\truetype\dejavu'
WINEPATH="$(on_z "$python");$(on_z "$python/Library/bin")"
export WINEPATH

# Wine's Python starts only with pipes for all three streams.
windows() { true | wine "$python/python.exe" "$@" 2>&1 | cat; }

set_up() {
    sh tools/debian-install.sh wine wine64 nsis binutils-mingw-w64-x86-64
    rm -rf "$home"
    # Wine 8 cannot run Python 3.12, or Qt 6.12.
    CONDA_OVERRIDE_WIN=10 micromamba create -qy -p "$python" --platform win-64 -c conda-forge python=3.11
    rm -rf "${python:?}/lib" # Windows would confuse it with Lib.
    printf '%s\n' pyside6-essentials==6.9.3 shiboken6==6.9.3 >"$home/older.txt"
    .venv/bin/uv pip install --quiet --target "$python/Lib/site-packages" --python-version 3.11 \
        --python-platform x86_64-pc-windows-msvc -r requirements.lock --overrides "$home/older.txt"
    for folder in "" /engine /resources; do on_z "$PWD$folder"; done >"$python/Lib/site-packages/selshift.pth"
    winecfg -v win10 2>/dev/null
    cp "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32/" # Wine's own lacks functions.
    # Libraries written in Rust want one function that Wine 8 has under another name.
    printf '%s\n' EXPORTS 'ProcessPrng = advapi32.SystemFunction036' >"$home/random.def"
    x86_64-w64-mingw32-as -o "$home/empty.o" /dev/null
    x86_64-w64-mingw32-ld --shared -e 0 "$home/empty.o" "$home/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    touch "$home/ready"
}

[ "$home/ready" -nt requirements.lock ] || set_up
if [ "${1:-}" = python ]; then
    shift
    windows "$@"
else
    windows packaging/build.py freeze
    .venv/bin/python packaging/build.py pack --system windows
    windows packaging/build.py verify
fi
