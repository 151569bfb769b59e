"""Building and running a language's own tiny program, to tell our faults from an entrant's."""

from judge.building.compile import compile_with
from judge.building.planning import plan_sample
from judge.building.program import launch_with
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.tree import Tree
from judge.languages.cause import with_cause
from judge.languages.toolchain import Toolchain
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Limits
from judge.sandbox.endings import failure_of, log_of
from judge.sandbox.staging import staged_folder, staged_if_any


def self_test_failure(
    toolchain: Toolchain, sandbox: Sandbox, limits: Limits, support: Tree | None
) -> HostError | None:
    """It sees the support files as an entry does, since a language's commands may name them."""
    language = toolchain.language
    if not language.self_test:
        return None
    subject = f"a trivial {language.title} program"
    reinstall = f"install {language.title} in full" + (
        language.install and f" ({language.install})"
    )
    mend = f"{reinstall}, or mend languages.{language.name} in contest.yaml"

    source, recipe = plan_sample(language.self_test, language, support)
    with staged_if_any(support, sandbox) as support_folder:
        try:
            program = compile_with(source, recipe, [toolchain], sandbox, support_folder)
        except BuildError as error:
            problem = f"{subject} does not build: {error.problem}"
            return HostError(with_cause(problem, error.log), mend)
        launch = launch_with(program.run, [toolchain], limits)
        env = {**launch.env, **recipe.support_env()}
        with staged_folder(program.files, sandbox) as folder:
            facts = sandbox.run(
                Command(
                    launch.argv, limits, folder, support=support_folder, env=env, view=launch.view
                )
            )
    failure = failure_of(facts, limits)
    if facts.exceeded is not None:
        return HostError(f"{subject} {failure}", "raise that limit in contest.yaml")
    if failure or facts.stdout.split() != [b"ok"]:
        problem = with_cause(f"{subject} {failure or 'does not print ok'}", log_of(facts))
        return HostError(problem, f"raise the limits if they are tight, {mend}")
    return None
