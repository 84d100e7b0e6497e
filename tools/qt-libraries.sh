#!/bin/sh
# What Qt needs from Debian to open a window. The command line works without it.
sh "$(dirname "$0")/debian-install.sh" \
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core \
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 ||
    echo "The window needs the packages above; ask an administrator to install them." >&2
