"""The `reglib` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from reglib.cli import book, data, systems
from reglib.errors import ReglibError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("reglib", description="Referential form selection.")
    parser.add_argument("--version", action="version", version=f"reglib {version('reglib')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (book, data, systems):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ReglibError, OSError) as error:
        print(f"reglib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("reglib: interrupted", file=sys.stderr)
        return 130
    return 0
