# Starts a Python entry as Python itself would, but within the contest's limits and not its own.
# It is the value of {python_start}, and the script's main module, so it leaves no name behind.
# Every run pays for it, under whichever Python the contest has: it must import nothing dear.
# ruff: noqa: SIM115


def start() -> None:
    import os
    import site
    import sys

    site.setquit()  # -S took exit() away
    sys.setrecursionlimit(250_000)  # an endless one must still end long before the time does
    sys.tracebacklimit = 100  # or the exception of an endless recursion would lie beyond the log
    # A pool for each of a large host's cores would be over the limit on processes. One would not
    # do, since many a program leaves a core free.
    os.cpu_count = vars(os)["process_cpu_count"] = lambda: 2
    paths = sys.meta_path[-1]

    # From Python 3.14, workers come from a server that listens on a socket. No run may have one.
    class Forking:
        @staticmethod
        def find_spec(name: str, *_: object) -> "importlib.machinery.ModuleSpec | None":
            spec = paths.find_spec(name, None) if name == "multiprocessing" else None
            if spec and spec.loader and spec.submodule_search_locations:
                load = spec.loader.exec_module

                def load_forking(module: "types.ModuleType") -> None:
                    load(module)
                    default = module.context._default_context
                    if default._default_context.get_start_method() == "forkserver":
                        default._default_context = module.get_context("fork")

                vars(spec.loader)["exec_module"] = load_forking
            return spec

    sys.meta_path.insert(0, Forking)
    sys.argv[0] = globals()["__file__"] = sys.argv.pop(1)
    sys.path[0] = os.path.dirname(os.path.abspath(__file__))


if __name__ == "__main__":
    globals().pop("start")()
    exec(compile(open(__file__, "rb").read(), __file__, "exec"))
else:  # for the annotations
    import importlib.machinery
    import types
