"""Copy a rendered book into a folder of the user's choice, without destroying anything there."""

import shutil
from pathlib import Path

from reglib.errors import ReglibError
from reglib.paths import visible_files

_LIST = ".reglib-files"  # what the last build wrote


def check_folder(out: Path) -> None:
    """Refuse, before anything runs, a folder that holds something other than an earlier build."""
    if out.exists() and not out.is_dir():
        raise ReglibError(f"{out} is a file; --out needs a folder")
    if out.is_dir() and not (out / _LIST).exists() and visible_files(out):
        raise ReglibError(f"{out} holds other files; choose a new or empty folder for --out")
    out.mkdir(parents=True, exist_ok=True)


def publish(html: Path, out: Path) -> Path:
    """Replace the files of the last build, and return the front page."""
    if (out / _LIST).exists():
        earlier = set((out / _LIST).read_text(encoding="utf-8").splitlines())
        for file in visible_files(out):
            if file.relative_to(out).as_posix() in earlier:
                file.unlink()
    names = [file.relative_to(html).as_posix() for file in visible_files(html)]
    (out / _LIST).write_text("\n".join(names), encoding="utf-8")
    shutil.copytree(html, out, dirs_exist_ok=True)
    return out / "index.html"
