/* Init's watch over a running program: hold it to its limits, then end all of it.
 *
 * Each time init wakes it takes the core from the program, which pays for that in cold caches. So
 * init sleeps until the first tick, by when a fast program is done, and is woken by output only
 * from a program that would otherwise fill its pipe. */
#include "launcher.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

enum { TICKS_A_WEIGHING = 5 };

static void note_memory(struct run *run, uint64_t memory_kb)
{
    if (memory_kb > run->facts.memory_kb)
        run->facts.memory_kb = memory_kb;
}

static void exceed(struct run *run, bool is_over, enum limit limit)
{
    if (is_over && !run->facts.exceeded)
        run->facts.exceeded = limit;
}

static void kill_all(const struct run *run)
{
    kill(run->config->namespaces ? -1 : -run->leader, SIGKILL);
}

/* Resumes or reaps one process. False if none was waiting for that. */
static bool handle_one_child(struct run *run, int flags)
{
    siginfo_t child = {0};
    if (waitid(P_ALL, 0, &child, WEXITED | WNOWAIT | __WALL | flags) < 0 || !child.si_pid)
        return false;
    if (child.si_code == CLD_TRAPPED) {
        /* Not wait4: if it has been killed since, it must stay a zombie until it is counted. */
        siginfo_t stop = {0};
        if (!waitid(P_PID, child.si_pid, &stop, WSTOPPED | WNOHANG | __WALL) && stop.si_pid)
            cpu_resume(run, stop.si_pid, stop.si_status);
        return true;
    }

    bool is_leader = child.si_pid == run->leader;
    if (is_leader)
        kill_all(run); /* while the zombie keeps the group's id from being used again */
    cpu_bury(run, child.si_pid);
    int status;
    struct rusage usage;
    MUST(wait4(child.si_pid, &status, __WALL, &usage), "reap a process");
    note_memory(run, usage.ru_maxrss);
    if (is_leader) {
        run->facts.wait_status = status;
        run->leader = 0;
    }
    return true;
}

static void check_scratch(struct run *run, uint64_t deleted_bytes)
{
    uint64_t most = run->request.limits.scratch_bytes;
    struct weight total = {.bytes = deleted_bytes};
    if (run->facts.exceeded)
        return;
    if (run->config->namespaces)
        weigh_file_system(&total, run->places.scratch);
    else
        weigh_folder(&total, run->places.scratch, most);
    if (run->request.writable)
        weigh_folder(&total, run->places.entry, most);
    run->facts.scratch_excess = excess_of(&total, most);
    exceed(run, run->facts.scratch_excess != NO_EXCESS, OVER_SCRATCH);
}

/* Pages that processes share appear in each. They are told apart only when it matters, which is
 * slow. A vfork child shows all its parent's memory for a moment, so one sighting is not enough. */
static void check_memory(struct run *run, struct census census)
{
    uint64_t most = run->request.limits.memory_kb;
    if (census.memory_kb > most && census.processes > 1)
        census = take_census(run, COUNT_SHARED_PAGES_ONCE);
    bool is_over = census.memory_kb > most;
    if (!is_over || run->was_over_memory || census.processes == 1)
        note_memory(run, census.memory_kb);
    run->was_over_memory = is_over;
}

static void check_totals(struct run *run)
{
    const struct limits *limits = &run->request.limits;
    run->facts.wall_us = now_us() - run->started_us;
    stream_read(&run->out);
    stream_read(&run->err);
    exceed(run, run->out.seen > limits->output_bytes, OVER_OUTPUT);
    exceed(run, run->facts.memory_kb > limits->memory_kb, OVER_MEMORY);
    exceed(run, run->facts.cpu_us > limits->cpu_us, OVER_CPU);
    exceed(run, run->facts.wall_us > limits->wall_us, OVER_WALL);
}

static void tick(struct run *run)
{
    bool weighing = ++run->ticks % TICKS_A_WEIGHING == 0;
    struct census census = take_census(run, weighing ? FIND_WHAT_IS_HIDDEN : 0);
    exceed(run, census.threads > run->request.limits.processes, OVER_PROCESSES);
    if (run->facts.exceeded)
        return;
    check_memory(run, census);
    note_memory(run, census.mappings.memory_bytes / 1024);
    run->facts.cpu_us = cpu_used_us(run, census.living_cpu_ns);
    stalls_note(run, &census, now_us());
    if (weighing) {
        check_scratch(run, census.deleted_bytes + census.mappings.file_bytes);
        stalls_skip(run, now_us());
    }
    check_totals(run);
}

static int open_child_signals(void)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    int fd = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    MUST(fd, "listen for SIGCHLD");
    return fd;
}

/* Sleeps until there is news of a child, or `until_us`. Returns whether the program is still
 * wanted: the judge is there, and so is a reader of any pipe that it was given to write to. */
static bool wait_for_news(struct run *run, int child_signals, uint64_t until_us)
{
    enum { JUDGE, CHILDREN, BROKER, OUT, ERR, PIPE };
    struct pollfd watched[] = {
        [JUDGE] = {.fd = run->control, .events = POLLRDHUP},
        [CHILDREN] = {.fd = child_signals, .events = POLLIN},
        [BROKER] = {.fd = run->config->listener, .events = POLLIN},
        [OUT] = {.fd = run->out.busy ? run->out.fd : -1, .events = POLLIN},
        [ERR] = {.fd = run->err.busy ? run->err.fd : -1, .events = POLLIN},
        [PIPE] = {.fd = run->request.pipes[1]},
    };
    uint64_t now = now_us();
    if (poll(watched, COUNT(watched), now < until_us ? (until_us - now + 999) / 1000 : 0) < 0)
        return errno == EINTR;

    struct signalfd_siginfo signal;
    if (watched[CHILDREN].revents)
        MUST(read(child_signals, &signal, sizeof signal), "read SIGCHLD");
    if (watched[BROKER].revents & POLLIN)
        broker_answer(run);
    if (watched[OUT].revents)
        stream_read(&run->out);
    if (watched[ERR].revents)
        stream_read(&run->err);
    exceed(run, run->out.seen > run->request.limits.output_bytes, OVER_OUTPUT);
    return !watched[JUDGE].revents && !watched[PIPE].revents;
}

void watch_program(struct run *run)
{
    int child_signals = open_child_signals();
    uint64_t next_tick_us = run->started_us + TICK_US;
    while (run->leader && !run->facts.exceeded) {
        if (!handle_one_child(run, WNOHANG) && !wait_for_news(run, child_signals, next_tick_us))
            break;
        if (run->leader && now_us() >= next_tick_us) {
            tick(run);
            next_tick_us = now_us() + TICK_US;
        }
    }

    uint64_t ended_us = now_us(); /* before the killed are waited for, which they can drag out */
    if (run->leader)
        kill_all(run);
    while (handle_one_child(run, 0))
        continue;
    run->facts.cpu_us = cpu_used_us(run, 0);
    check_totals(run);
    if (ended_us - run->started_us >= TICK_US) {
        stalls_note(run, &(struct census){0}, ended_us);
        run->facts.held_up_us = stalls_total_us(run);
    }
    run->facts.scratch_is_as_new = work_clear(run);
    if (!run->facts.scratch_is_as_new)
        check_scratch(run, 0);
}
