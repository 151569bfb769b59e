"""The command line: one module a command, imported only when it is called."""

import atexit
import gc
import importlib
import os
import signal
import sys
from typing import NoReturn

import click

from judge.errors import HostError, JudgeError
from judge.files.printable import printable

# The summaries stand here so that `judge --help` imports no command.
_SECTIONS = {
    "For entrants": {
        "validate": "Try an entry on the samples, or time it against another.",
        "submit": "Send an entry to a server, or file one, and print the verdict.",
        "check": "Check one ladder.",
    },
    "For organisers and teachers": {
        "init": "Make a new contest or homework, with secret puzzles of its own.",
        "answers": "Write an exercise's answers by running its model answer.",
        "verify": "Report every fault in a contest's files.",
        "kit": "Write what entrants get: rules, samples and a fingerprint.",
        "serve": "Take entries on the web, and show live standings.",
        "invite": "Make the links with which people sign in there.",
        "run": "Judge the entries and print the leaderboard.",
        "publish": "Write the standings as a site, JSON, CSV, Markdown and text.",
        "feedback": "Write a private report for each entrant, and the gradebook.",
    },
    "For anyone": {
        "audit": "Check revealed standings against their own evidence.",
        "solve": "Solve a word puzzle.",
        "doctor": "Try each sandbox level and language on this machine.",
    },
}
COMMANDS = [name for section in _SECTIONS.values() for name in section]

EXIT_NOT_ACCEPTED = 1
EXIT_BAD_INPUT = 2
EXIT_HOST = 3
EXIT_INTERRUPTED = 130

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"judge.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, summaries in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:
            _fail("interrupted", EXIT_INTERRUPTED)
        except HostError as error:
            _fail(str(error), EXIT_HOST)
        except JudgeError as error:
            _fail(str(error), EXIT_BAD_INPUT)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except OSError as error:
            place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str) else ""
            _fail(f"{place}{error.strerror or error}; mend that and try again", EXIT_HOST)


def _fail(message: str, status: int) -> NoReturn:
    for line in message.split("\n"):
        click.echo(f"judge: {printable(line)}", err=True)
    sys.exit(status)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="catdog-judge", prog_name="judge")
def judge() -> None:
    """A folder of entries in, a leaderboard out."""


def _interrupt(*_: object) -> None:
    """Only once: a second Ctrl-C must not cut the clean-up short."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    atexit.register(gc.freeze)  # Python's last collection of garbage can take a tenth of a second
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    judge(prog_name="judge")
