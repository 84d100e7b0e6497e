"""What the bundle leaves out. The self-test fails if something here turns out to be needed."""

from fnmatch import fnmatch
from pathlib import PurePath

_UNUSED = {
    "": "IPython _pytest curses dask distributed ete3 fsspec hypothesis mypy pandas psutil "
    "pytest readline setuptools sqlite3 tkinter tornado tzdata yaml",
    "PIL.": "AvifImagePlugin ImageCms ImageFont ImageQt ImageTk WebPImagePlugin _avif _imagingcms "
    "_imagingft _imagingtk _webp",
    "PySide6.": "QtDBus QtNetwork QtOpenGL",
    "matplotlib.": "pyplot testing",
    "numba.": "np.ufunc.omppool np.ufunc.tbbpool testing tests",
    "pyarrow.": "_azurefs _cuda _flight _gcsfs _hdfs _orc _parquet_encryption _pyarrow_cpp_tests "
    "_s3fs _substrait cffi conftest cuda flight orc substrait",
    "scipy.": "fft integrate interpolate ndimage optimize signal spatial stats",
}
MODULES = [package + name for package, names in _UNUSED.items() for name in names.split()]

_FILES = """
    */__pycache__/*
    matplotlib/mpl-data/images/* matplotlib/mpl-data/sample_data/*
    pyarrow/include/* pyarrow/includes/* pyarrow/src/* pyarrow/tests/*
    pyarrow/*.h pyarrow/*.lib pyarrow/*.pxd pyarrow/*.pxi pyarrow/*.pyi pyarrow/*.pyx
    *arrow*_azure* *arrow*_flight* *arrow*_gcs* *arrow*_s3* *_parquet_encryption*
    *libarrow_python*.so *libarrow_python*.so.*.0.0
    PySide6/*translations/* PySide6/opengl32sw.dll
    *Qt*EglF[Ss]* *Qt*WlShell*
    *Qt*Network* *Qt*OpenGL* *Qt*Pdf* *Qt*Qml* *Qt*Quick* *Qt*VirtualKeyboard*
""".split()  # noqa: SIM905

# Qt's plugins, by folder.
_PLUGINS = {
    "iconengines": ["svg"],
    "imageformats": ["svg"],
    "platforminputcontexts": ["compose", "ibus"],
    "platforms": ["cocoa", "offscreen", "wayland", "windows", "xcb"],
    "platformthemes": ["xdgdesktopportal"],
    "wayland-decoration-client": ["adwaita", "bradient"],
    "wayland-shell-integration": ["xdg-shell"],
}

# Linux's other libraries are on every desktop, and must match its own fonts and drivers.
SYSTEM_LIBRARIES = [
    f"lib{name}.so*"
    for name in """
        bz2 crypto ffi lzma ssl uuid
        xcb-cursor xcb-icccm xcb-image xcb-keysyms xcb-render-util xcb-util
    """.split()  # noqa: SIM905
]


def is_wanted(destination: str) -> bool:
    """Of a file, by its path inside the bundle."""
    path = PurePath(destination)
    if path.parts[0] == "PySide6" and "plugins" in path.parts:
        return any(word in path.name for word in _PLUGINS.get(path.parent.name, ()))
    return not any(fnmatch(path.as_posix(), pattern) for pattern in _FILES)
