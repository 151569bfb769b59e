"""Every benchmark in turn. Nothing else should be running."""

from benchmarks import (
    cases,
    compilers,
    field,
    homework,
    overhead,
    packages,
    replay,
    rounds,
    scale,
    serve,
    simulated,
    solver,
    tie_break,
)

overhead.main()
solver.main()
simulated.main()
tie_break.main([])
rounds.main([])
field.main()
scale.main()
cases.main()
homework.main()
packages.main()
serve.main()
compilers.main()
replay.main()
