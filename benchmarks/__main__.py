"""Every benchmark in turn. Nothing else should be running."""

from benchmarks import cases, homework, overhead, scale, solver, tie_break

overhead.main()
solver.main()
tie_break.main([])
scale.main()
cases.main()
homework.main()
