# The built-in languages. docs/entries.md explains the fields; contest.yaml can change any.

c:
  title: C
  suffixes: [.c]
  programs: [cc, gcc, clang]
  install: apt install gcc libc6-dev
  commands:
    # GCC 14 and clang 16 made errors of what C allowed in 1993, GCC 15 defaults to a standard
    # without K&R functions, and GCC 10 stopped merging globals that a header defines.
    # Older GCC warns that it has no use for -fpermissive, hence -w.
    cc: &cc >-
      {program} -DONLINE_JUDGE -std=gnu17 -fcommon -fpermissive -w
      -Wno-error=implicit-int -Wno-error=implicit-function-declaration -Wno-error=int-conversion
      -Wno-error=incompatible-pointer-types -Wno-error=return-type
    gcc: *cc
  flags: -O2
  static: -static
  build: cc {flags} {static} -pipe -I. {extras} -o a.out {sources} -lm
  # For programs that use `restrict` as a name, or have a getline() of their own as K&R's do.
  fallback: cc -std=gnu89 -D_POSIX_C_SOURCE=2 {flags} {static} -pipe -I. {extras} -o a.out {sources} -lm
  discard: ["*.c", "*.h", "*.o", "*.a", "*.d"]
  run: ./a.out
  own_env: {CC: cc, CFLAGS: "{flags}", LDFLAGS: "{static}", LDLIBS: -lm}
  support_env: &c_paths {CPATH: "{support}", LIBRARY_PATH: "{support}"}
  self_test: |
    #include <stdio.h>
    int main(void) { puts("ok"); return 0; }

cpp:
  title: C++
  suffixes: [.cpp, .cc, .cxx, .c++, .C]
  programs: [c++, g++, clang++]
  install: apt install g++
  commands: {c++: "{program} -DONLINE_JUDGE", g++: "{program} -DONLINE_JUDGE"}
  flags: -O2 -std=gnu++20
  static: -static
  build: c++ {flags} {static} -pipe -pthread -I. {extras} -o a.out {sources}
  discard: ["*.cpp", "*.cc", "*.cxx", "*.c++", "*.C", "*.h", "*.hpp", "*.hh", "*.o", "*.a", "*.d"]
  run: ./a.out
  own_env: {CXX: c++, CXXFLAGS: "{flags}", LDFLAGS: "{static}"}
  support_env: *c_paths
  # A precompiled header. GCC finds it on the include path, and clang would not.
  warm_up: |
    #ifdef __clang__
    #error
    #endif
    #include <bits/stdc++.h>
  cache_build: c++ {flags} -pthread -c -x c++-header -o {cache}/bits/stdc++.h.gch {sources}
  cache_flags: -I{cache}
  # Only comments may come first: a macro or a pragma could change what the header means.
  cache_pattern: '(?:\s|//.*|/\*(?s:.*?)\*/)*+#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h[>"]'
  # With others, such as -g and -flto, the header can give another binary.
  cache_suits: '-O[0-3s]|-std=.*|-march=.*|-D.*|-l.*|-w|-Wall|-Wextra'
  cache_from: 3
  self_test: |
    #include <cstdio>
    int main() { try { throw "ok"; } catch (const char *text) { std::puts(text); } }

rust:
  title: Rust
  suffixes: [.rs]
  main_pattern: '\bfn main\('
  programs: [rustc]
  helpers: {linker: [cc, gcc, clang]}
  layout: rust
  install: apt install rustc, or rustup default stable; edition 2024 needs 1.85
  commands: {rustc: "{program} --cfg ONLINE_JUDGE -C linker={linker}", cargo: "{bin}/cargo"}
  flags: --edition=2021 -C opt-level=3 -C codegen-units=1 -C strip=symbols
  static: -C target-feature=+crt-static
  build: rustc {flags} {static} --crate-name main {extras} -o a.out {main}
  discard: ["*.rs", "*.rlib", "*.rmeta", "*.o", "*.d", Cargo.toml, Cargo.lock]
  run: ./a.out
  env: {RUST_MIN_STACK: "{stack_kb}000"}  # in bytes, for any thread but the first
  own_env: {CARGO_NET_OFFLINE: "true"}
  self_test: |
    fn main() { println!("ok"); }

go:
  title: Go
  suffixes: [.go]
  main_pattern: '^func main\('
  programs: [go]
  layout: go
  install: apt install golang-go
  version: "{program} version"
  flags: "'-ldflags=-s -w'"
  # Named files build at the newest language version with or without a go.mod; a folder does not.
  build: go build {flags} -o a.out {beside_main}
  commands: {go: "{program}"}
  discard: ["*.go", go.mod, go.sum]
  run: ./a.out
  env: {GOMAXPROCS: "1", GOMEMLIMIT: "{heap_mb}MiB"}
  build_env:
    GOROOT: "{home}"
    GOCACHE: "{cache}"
    GOPATH: "{scratch}/go"
    GOFLAGS: -buildvcs=false
    GOPROXY: "off"
    GOTOOLCHAIN: local
    CGO_ENABLED: "0"  # which also makes the program static
  # Since 1.20 Go ships its standard library as source, which takes far longer to compile than
  # any entry does.
  warm_up: |
    package main

    import (
        _ "bufio"
        _ "bytes"
        _ "container/heap"
        _ "container/list"
        _ "fmt"
        _ "log"
        _ "os"
        _ "sort"
        _ "strings"
    )

    func main() {}
  self_test: |
    package main

    import "syscall"

    func main() { syscall.Write(1, []byte("ok\n")) }

java:
  title: Java
  suffixes: [.java]
  main_class: true
  programs: [javac]
  layout: java
  install: apt install default-jdk-headless
  version: java -version
  commands:
    # The JVM sizes itself by the machine and not by our limits, writes its performance data to
    # /tmp, and prints its warnings on standard output. An array must fit the old generation, which
    # is otherwise only two thirds of the heap.
    java: >-
      {bin}/java -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC -XX:NewRatio=7
      -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Djava.io.tmpdir={scratch} -Xlog:disable
      -XX:+DisplayVMOutputToStderr -DONLINE_JUDGE=true
    javac: >-
      {program} -J-Xmx{heap_mb}m -J-Xss{stack_mb}m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1
      -J-XX:-UsePerfData -J-Djava.io.tmpdir={scratch} -encoding UTF-8
    jar: "{bin}/jar -J-XX:-UsePerfData -J-Djava.io.tmpdir={scratch}"
  flags: -proc:none
  build: javac {flags} -d . {sources}
  discard: ["*.java"]
  run: java {main}
  support_env: {CLASSPATH: ".:{support}:{support}/*"}
  own_env:
    JDK_JAVA_OPTIONS: >-
      -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC -XX:NewRatio=7 -XX:ActiveProcessorCount=1
      -XX:-UsePerfData
  # An archive of javac's own classes. It has those that this program needs.
  warm_up: |
    import java.util.*;

    public class Main {
        enum Kind { ONE }

        public static void main(String[] args) throws Exception {
            Map<String, List<Integer>> seen = new HashMap<>();
            try (Scanner in = new Scanner(new java.io.File(args[0]))) {
                while (in.hasNext()) seen.computeIfAbsent(in.next(), k -> new ArrayList<>()).add(1);
            }
            for (String word : seen.keySet()) {
                for (int i = 0; i < 2; i++) System.out.println(i > 0 ? word + i : new char[] {'a'});
            }
            switch (Kind.ONE) { case ONE: seen.keySet().stream().map(String::length); }
        }
    }
  cache_build: javac -J-XX:ArchiveClassesAtExit={cache}/javac.jsa {flags} -d . {sources}
  # The last three suit the short builds that a shared cache is for.
  cache_flags: >-
    -J-XX:SharedArchiveFile={cache}/javac.jsa -J-Xlog:disable
    -J-Xms128m -J-XX:C1MaxInlineSize=8 -J-XX:CompileThresholdScaling=2
  cache_from: 6
  self_test: |
    public class Main {
        public static void main(String[] args) { System.out.println("ok"); }
    }

python: &python
  title: Python
  suffixes: [.py]
  interpreters: [python, pypy]
  main_pattern: '^if __name__ ?=='
  programs: ["{judge_python}", python3]
  layout: python
  install: apt install python3
  commands: {python3: "{program} -s -B", python: "{program} -s -B"}
  # Staged files have new times, which would make the usual kind of bytecode look stale.
  build: python3 -I -S -X int_max_str_digits=0 -m compileall -q --invalidation-mode unchecked-hash {sources}
  # Only -S keeps installed packages and their start-up hooks away at every sandbox level.
  run: python3 -S -c {python_start} {main}
  env: {PYTHONHASHSEED: "0", PYTHONINTMAXSTRDIGITS: "0"}
  support_env: {PYTHONPATH: "{support}"}
  self_test: |
    import collections
    print("ok")
    exit()

perl:
  title: Perl
  suffixes: [.pl]
  interpreters: [perl]
  programs: [perl]
  layout: perl
  install: apt install perl
  version: perl -e 'print "Perl $^V"'
  commands: {perl: "{program} -I."}
  build: perl -c {main}
  run: perl {main}
  support_env: {PERL5LIB: "{support}"}
  self_test: |
    use strict;
    print "ok\n";

javascript:
  title: JavaScript
  suffixes: [.js, .mjs, .cjs]
  interpreters: [node, nodejs]
  programs: [node, nodejs]
  layout: node
  install: apt install nodejs
  commands:
    # The stack is in KB, and a little short of the real one, so that its end raises a RangeError.
    node: "{program} --max-old-space-size={heap_mb} --stack-size={stack_mb}000 --v8-pool-size=1"
  build: node --check {main}
  run: node {main}
  support_env: {NODE_PATH: "{support}"}
  env: {OPENSSL_CONF: /dev/null}  # Node refuses to start if the real one is there but unreadable
  self_test: |
    console.log("ok");

shell:
  title: Shell
  suffixes: [.sh, .bash]
  interpreters: [sh, bash, dash]
  programs: [bash]
  install: apt install bash
  commands: {bash: "{program}"}
  # A check runs no `shopt`, so it would refuse the patterns that a script turns on for itself.
  build: bash -O extglob -n {main}
  run: bash {main}
  self_test: |
    echo ok

kotlin:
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
      {java} -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC -XX:NewRatio=7
      -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Djava.io.tmpdir={scratch} -Xlog:disable
      -XX:+DisplayVMOutputToStderr -DONLINE_JUDGE=true -cp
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
  <<: *python
  title: PyPy
  interpreters: [pypy, python]
  programs: [pypy3]
  install: apt install pypy3
  version: pypy3 -S -c 'import sys; print("PyPy %d.%d.%d," % sys.pypy_version_info[:3], "Python", sys.version.split()[0])'
  commands: {pypy3: &pypy "{program} -s -B", pypy: *pypy, python3: *pypy, python: *pypy}
  # It is checked and started as Python is, for the same reasons.
  build: pypy3 -I -S -X int_max_str_digits=0 -m compileall -q --invalidation-mode unchecked-hash {sources}
  run: pypy3 -S -c {python_start} {main}
  env:
    PYTHONHASHSEED: "0"
    PYTHONINTMAXSTRDIGITS: "0"
    PYPY_GC_MAX: "{heap_mb}MB"
    # Garbage alone would pass the memory limit, unless it is collected in one go whenever the heap
    # has grown by a tenth of that limit.
    PYPY_GC_MAX_DELTA: "{memory_mb}00KB"
    PYPY_GC_INCREMENT_STEP: "{heap_mb}MB"
    PYPY_GC_NURSERY: 4MB  # else half of the processor's cache, which can be over the memory limit
