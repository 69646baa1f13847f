"""What a build will execute, why, and about how long that takes."""

import math
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from joblib import cpu_count

from reglib.cache.digests import digest
from reglib.disk.paths import cache_dir
from reglib.tools.builder.project import Chapter
from reglib.tools.builder.stamps import why_stale

AT_ONCE = 2  # a chapter spreads its fits over its share of the cores; more would only take memory
_SMALL = 0.5  # minutes, for a chapter on the sample, or for one that declares no time


def reason_to_run(chapter: Chapter, force: bool) -> str | None:
    """Why a chapter must be executed, whatever the others give. None if it need not be."""
    first = not (chapter.project.output / "_build" / "html").exists()
    if force:
        return "it was asked for"
    if chapter.declared.get("always"):
        return "it runs in every build"
    first_try = "the first build tries it" if first and chapter.declared.get("first") else None
    return why_stale(chapter) or first_try


def due(chapters: list[Chapter], force: bool, only: Collection[str]) -> dict[str, str]:
    """Each chapter that may have to be executed, with the reason. Each follows those it reads."""
    found: dict[str, str] = {}
    for chapter in (chapter for chapter in chapters if not only or chapter.name in only):
        if reason := reason_to_run(chapter, force or bool(only)):
            found[chapter.name] = reason
        elif read := [name for name in chapter.reads if name in found]:
            found[chapter.name] = f"it reads {read[0]}, whose results may change"
    return found


def announce(chapters: list[Chapter], reasons: dict[str, str]) -> None:
    """Say what is about to be done."""
    if not reasons:
        print("Nothing is stale.", flush=True)
        return
    minutes = {
        chapter.name: expected_minutes(chapter) for chapter in chapters if chapter.name in reasons
    }
    print(f"To execute: {len(reasons)} of {len(chapters)} chapters.")
    for name, reason in reasons.items():
        print(f"  {name:{max(map(len, reasons))}}  {_about(minutes[name]):16}  because {reason}")
    whole = max(sum(minutes.values()) / min(AT_ONCE, cpu_count()), *minutes.values())
    print(f"That takes {_about(whole)}, or less where the fits are cached.", flush=True)


def _about(minutes: float) -> str:
    return "under a minute" if minutes <= 1 else f"about {math.ceil(minutes)} minutes"


def expected_minutes(chapter: Chapter) -> float:
    """The longest that it has taken here with these parameters, or else what it declares."""
    with suppress(OSError, ValueError):
        return float(_timing(chapter).read_text(encoding="utf-8"))
    return _SMALL if chapter.corpora == ["sample"] else chapter.declared.get("minutes", _SMALL)


def keep_time(chapter: Chapter, minutes: float) -> None:
    """Remember how long a chapter took on this machine."""
    with suppress(OSError):  # an estimate is not worth a failed build
        known = expected_minutes(chapter) if _timing(chapter).exists() else 0
        _timing(chapter).parent.mkdir(parents=True, exist_ok=True)
        _timing(chapter).write_text(str(max(known, minutes)), encoding="utf-8")


def _timing(chapter: Chapter) -> Path:
    return cache_dir() / "timings" / digest([chapter.name, chapter.corpora, chapter.overrides])[:16]
