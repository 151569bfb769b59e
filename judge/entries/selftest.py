"""Building and running a language's own tiny program, to tell our faults from an entrant's."""

from judge.entries.compile import compile_with
from judge.entries.errors import BuildError
from judge.entries.outcome import failure_of, first_line, log_of
from judge.entries.program import launch_with
from judge.entries.recipe import plan_sample
from judge.entries.tools import Toolchain
from judge.entries.workshop import workshop
from judge.errors import HostError
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Limits


def self_test_failure(toolchain: Toolchain, sandbox: Sandbox, limits: Limits) -> HostError | None:
    language = toolchain.language
    if not language.self_test:
        return None
    subject = f"a trivial {language.title} program"
    reinstall = f"install {language.title} in full" + (
        language.install and f" ({language.install})"
    )
    mend = f"{reinstall}, or mend languages.{language.name} in contest.yaml"

    source, recipe = plan_sample(language.self_test, language)
    try:
        program = compile_with(source, recipe, [toolchain], sandbox)
    except BuildError as error:
        return HostError(f"{subject} does not build: {first_line(error.log) or error.reason}", mend)

    launch = launch_with(program.run, [toolchain], limits)
    with workshop(program.files, sandbox) as folder:
        facts = sandbox.run(Command(launch.argv, limits, folder, env=launch.env, view=launch.view))
    failure = failure_of(facts, limits)
    if facts.exceeded is not None:
        return HostError(f"{subject} {failure}", "raise that limit in contest.yaml")
    if failure or facts.stdout.split() != [b"ok"]:
        said = f": {first_line(log)}" if (log := log_of(facts)) else ""
        problem = f"{subject} {failure or 'does not print ok'}{said}"
        return HostError(problem, f"raise the limits if they are tight, {mend}")
    return None
