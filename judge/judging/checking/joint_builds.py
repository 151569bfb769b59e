"""Compiling an entrant's Java for all the problems at once: starting javac is most of a build.

It is only a short cut. If the joint build fails, each problem is built by itself.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from judge.building.compile import runnable
from judge.entries.errors import BuildError
from judge.files.tree import File, Tree
from judge.judging.workers.jobs import BuildJob
from judge.judging.workers.worker import Worker
from judge.store.cache import Build, Cache


def can_join(job: BuildJob) -> bool:
    recipe = job.recipe
    return recipe.language.main_class and bool(
        recipe.main and recipe.sources and not recipe.own_run
    )


def joint_job(jobs: Iterable[BuildJob], worker: Worker) -> BuildJob | None:
    """None unless there are several, which differ only in their sources and their main class."""
    joining = list(filter(can_join, jobs))
    recipes = [replace(job.recipe, sources=(), main=None) for job in joining]
    if len(joining) < 2 or any(recipe != recipes[0] for recipe in recipes):
        return None
    files: dict[str, File] = {}
    for job in joining:
        own = worker.state.tree(job.source).files
        # One problem's data files, such as those that another excludes, must not reach the other.
        data = {path: file for path, file in own.items() if path not in job.recipe.sources}
        if job is joining[0]:
            shared = data
        if data != shared or any(files.setdefault(p, file) != file for p, file in own.items()):
            return None
    sources = tuple(sorted({path for job in joining for path in job.recipe.sources}))
    source, recipe = Tree(files), replace(joining[0].recipe, sources=sources)
    key = worker.key_of(source.digest, recipe)
    return BuildJob(key=key, source=worker.state.cache.put_tree(source), recipe=recipe)


def share_of(joint: Build, job: BuildJob, cache: Cache) -> Build | None:
    """The same classes, started at this job's. None if that cannot be."""
    if joint.program is None or not can_join(job):
        return None
    try:
        files, run = runnable(cache.tree(joint.program), Tree({}), job.recipe, [])
    except BuildError:
        return None
    return Build(program=cache.put_tree(files), run=run, log=joint.log)
