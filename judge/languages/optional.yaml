# The languages that a contest has only if it asks. The fields are those of languages.yaml.

kotlin:
  name: kotlin
  title: Kotlin
  suffixes: [.kt]
  main_class: true
  programs: [kotlinc]
  helpers: {java: [java]}
  layout: kotlin
  install: apt install kotlin, or conda install -c conda-forge kotlin
  version: kotlinc -version
  commands:
    kotlinc: "{program}"
    # The flags are Java's, for the same reasons. Before Kotlin 1.8 the library is in three parts.
    java: &jvm >-
      {java} -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC -XX:ActiveProcessorCount=1
      -XX:-UsePerfData -Djava.io.tmpdir={scratch} -Xlog:disable -XX:+DisplayVMOutputToStderr
      -DONLINE_JUDGE=true -cp
      .:{home}/lib/kotlin-stdlib.jar:{home}/lib/kotlin-stdlib-jdk7.jar:{home}/lib/kotlin-stdlib-jdk8.jar
    kotlin: *jvm
  flags: -nowarn
  build: kotlinc {flags} -d . {sources}
  discard: ["*.kt", "*.kotlin_module"]
  run: java {main}
  build_env:
    JAVA_OPTS: >-
      -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
      -XX:-PrintWarnings -Djava.io.tmpdir={scratch}
  self_test: |
    fun main() = println(listOf("o", "k").joinToString(""))

csharp:
  name: csharp
  title: C#
  suffixes: [.cs]
  programs: [mcs]
  helpers: {mono: [mono]}
  visible: [/etc/mono]  # without its table of native libraries, Mono can open no file
  install: apt install mono-mcs libmono-system-numerics4.0-cil
  commands: {mcs: "{program} -define:ONLINE_JUDGE", mono: "{mono}"}
  flags: -optimize+ -unsafe -langversion:latest -r:System.Numerics
  build: mcs {flags} -out:main.exe {sources}
  discard: ["*.cs", "*.csproj", "*.sln"]
  run: mono main.exe
  env:
    MONO_GC_PARAMS: max-heap-size={heap_mb}m,major=marksweep
    # Mono logs to standard output, and keeps its performance counters in /dev/shm.
    MONO_LOG_DEST: /dev/stderr
    MONO_DISABLE_SHARED_AREA: "1"
    MONO_DEBUG: no-gdb-backtrace  # or a crash would start a debugger
  build_env:
    MONO_LOG_DEST: /dev/null  # or every build would warn that it may not set a thread's priority
  self_test: |
    using System.Linq;

    class Test {
        static void Main() {
            var two = new System.Numerics.BigInteger(new[] {1, 1}.Sum());
            System.Console.WriteLine("okay".Substring(0, (int) two));
        }
    }

ruby:
  name: ruby
  title: Ruby
  suffixes: [.rb]
  interpreters: [ruby]
  main_pattern: '^if (__FILE__ ?==|\$(0|PROGRAM_NAME) ?== ?__FILE__)'
  programs: [ruby]
  layout: ruby
  install: apt install ruby
  commands: {ruby: "{program} -I."}
  build: ruby -c {main}
  run: ruby {main}
  env:
    # Ruby's calls go on a stack of its own. The size is in bytes.
    RUBY_THREAD_VM_STACK_SIZE: "{stack_kb}000"
    RUBY_THREAD_MACHINE_STACK_SIZE: "{stack_kb}000"
  support_env: {RUBYLIB: "{support}"}
  self_test: |
    require "set"
    puts Set["ok"].first

haskell:
  name: haskell
  title: Haskell
  suffixes: [.hs]
  main_pattern: '^main\b'
  programs: [ghc]
  visible: [/var/lib/ghc]  # Debian's list of packages
  install: apt install ghc
  commands: {ghc: "{program} -DONLINE_JUDGE"}
  flags: -O2
  # GHC finds the other modules itself.
  build: ghc {flags} -v0 -rtsopts {extras} -outputdir {scratch}/ghc -o a.out {main}
  discard: ["*.hs", "*.hi", "*.o"]
  # The stack lies in the heap. After --RTS, no argument is taken for the runtime's.
  run: ./a.out +RTS -K{stack_mb}m -M{heap_mb}m --RTS
  self_test: |
    import qualified Data.Set as Set

    main = mapM_ putStrLn (Set.singleton "ok")

pypy:
  name: pypy
  title: PyPy
  suffixes: [.py]  # replaced by Python's, as the contest has them
  interpreters: [pypy, python]
  main_pattern: '^if __name__ ?=='
  programs: [pypy3]
  layout: python
  install: apt install pypy3
  version: pypy3 -S -c 'import sys; print("PyPy %d.%d.%d," % sys.pypy_version_info[:3], "Python", sys.version.split()[0])'
  commands: {pypy3: &pypy "{program} -s -B", pypy: *pypy, python3: *pypy, python: *pypy}
  # It is checked and started as Python is, for the same reasons.
  build: pypy3 -I -S -m compileall -q --invalidation-mode unchecked-hash {sources}
  run: |-
    pypy3 -S -c 'import os, site, sys
    site.setquit()
    __file__ = sys.argv[0] = sys.argv.pop(1)
    sys.path[0] = os.path.dirname(os.path.abspath(__file__))
    del os, site, sys
    exec(compile(open(__file__, "rb").read(), __file__, "exec"))' {main}
  env:
    PYTHONHASHSEED: "0"
    PYPY_GC_MAX: "{heap_mb}MB"
    # Garbage alone would pass the memory limit, unless it is collected in one go whenever the heap
    # has grown by a tenth of that limit.
    PYPY_GC_MAX_DELTA: "{memory_mb}00KB"
    PYPY_GC_INCREMENT_STEP: "{heap_mb}MB"
    PYPY_GC_NURSERY: 4MB  # else half of the processor's cache, which can be over the memory limit
  support_env: {PYTHONPATH: "{support}"}
  self_test: |
    import collections
    print("ok")
    exit()
