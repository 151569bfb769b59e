/* The program's process, from its birth to execve. Until then it shares init's memory and
 * descriptors, and init is suspended. So there are no page tables to copy and throw away. */
#include "launcher.h"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

struct birth {
    struct run *run;
    volatile pid_t *group;
};

static void set_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;
    MUST(getrlimit(resource, &limit), "read resource limit %d", resource);
    if (wanted < limit.rlim_max)
        limit.rlim_max = wanted;
    limit.rlim_cur = limit.rlim_max;
    MUST(setrlimit(resource, &limit), "set resource limit %d", resource);
}

/* There is none on address space: Java, Go and Node reserve far more than they use. */
static void set_limits(const struct limits *limits)
{
    set_limit(RLIMIT_CORE, 1); /* at 0, a host that pipes core dumps to a collector still does */
    set_limit(RLIMIT_STACK, limits->stack_bytes);
    set_limit(RLIMIT_FSIZE, limits->scratch_bytes + MB);
    set_limit(RLIMIT_NPROC, limits->process_backstop);
    set_limit(RLIMIT_NOFILE, limits->open_files);
}

static int become_program(void *argument)
{
    const struct birth *birth = argument;
    struct run *run = birth->run;
    MUST(seccomp_own_call(SYS_setpgid, 0, 0, 0, 0), "start a process group");
    *birth->group = getpid();
    if (run->config->accounting == BY_TRACE)
        MUST(ptrace(PTRACE_TRACEME, 0, NULL, NULL), "trace the program");
    if (run->config->namespaces) {
        identity_drop_capabilities(false);
    } else {
        landlock_restrict(run);
        if (run->config->landlock_version < 6)
            seccomp_confine_signals(run->config->listener >= 0);
    }
    set_limits(&run->request.limits);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    cpu_let_tick_pass();
    run->started_us = now_us();
    cpu_start(run);
    execve(run->request.argv[0], run->request.argv, run->request.env);
    run->facts.exec_errno = errno;
    _exit(127);
}

/* Opened here, inside the sandbox, so that /proc/self/fd/0 leads to nothing writable. */
static void open_input(const char *path)
{
    int input = open(*path ? path : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0 || dup2(input, STDIN_FILENO) < 0)
        fault("open the input %s", path);
    close(input);
}

void start_program(struct run *run, volatile pid_t *group)
{
    static char stack[64 * 1024] __attribute__((aligned(16)));
    const int *pipes = run->request.pipes;
    if (pipes[0] < 0)
        open_input(run->request.input);
    else if (dup2(pipes[0], STDIN_FILENO) < 0 || dup2(pipes[1], STDOUT_FILENO) < 0)
        fault("connect the program's pipes");
    run->out.most = run->request.limits.output_bytes;
    run->err.most = run->request.limits.stderr_bytes;

    struct birth birth = {run, group};
    run->leader = clone(become_program, stack + sizeof stack,
                        CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &birth);
    MUST(run->leader, "start a process");
    if (faults_seen())
        _exit(1);
}
