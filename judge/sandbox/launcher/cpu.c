/* The CPU time of a whole process tree, in one of three ways.
 *
 * wait4 will not do: a child whose parent ignores SIGCHLD vanishes with its time uncounted.
 *
 *   cgroup  What our cgroup has used, less what init has.
 *   trace   Init traces every process. A traced one stays a zombie until the tracer has seen it,
 *           whatever its parent wants, and a zombie's CPU clock can still be read.
 *   wall    The time that has passed, which on one core is an upper bound.
 */
#include "launcher.h"

#include <sys/ptrace.h>
#include <time.h>

enum { PID_LIMIT = 4 * 1024 * 1024 }; /* the kernel's PID_MAX_LIMIT */

static int usage_fd = -1;

/* A zombie that we have counted comes back to us if its parent dies without reaping it. */
static uint8_t uncounted[PID_LIMIT / 8];

static bool is_uncounted(pid_t pid)
{
    return uncounted[pid / 8] >> pid % 8 & 1;
}

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) < 0 ? 0 : time.tv_sec * 1000000000ull + time.tv_nsec;
}

uint64_t now_us(void)
{
    return clock_ns(CLOCK_MONOTONIC) / 1000;
}

/* All threads together, living and dead. For the id of a later thread it is 0. */
static uint64_t process_ns(pid_t pid)
{
    clockid_t clock;
    return clock_getcpuclockid(pid, &clock) ? 0 : clock_ns(clock);
}

void cpu_open(const struct config *config)
{
    if (config->accounting == BY_CGROUP)
        MUST(usage_fd = open(config->cgroup_usage, O_RDONLY | O_CLOEXEC), "open the cgroup");
}

static uint64_t cgroup_ns(void)
{
    static const char label[] = "usage_usec ";
    char text[64] = "";
    MUST(pread(usage_fd, text, sizeof text - 1, 0), "read the cgroup's CPU time");
    if (!strncmp(text, label, strlen(label)))
        return strtoull(text + strlen(label), NULL, 10) * 1000; /* version 2 */
    return strtoull(text, NULL, 10);
}

/* The kernel does its housekeeping on the timer's tick, and bills whoever is running: a tenth of a
 * millisecond, which for a fast program is most of its noise. So no run starts just before one.
 * Ticks fall on multiples of their period. Sleeping would only put the housekeeping off. */
void cpu_let_tick_pass(void)
{
    enum { LATENESS_NS = 30000 };
    struct timespec period;
    if (clock_getres(CLOCK_MONOTONIC_COARSE, &period) < 0 || period.tv_nsec <= 0)
        return;
    uint64_t soon = clock_ns(CLOCK_MONOTONIC) + period.tv_nsec / 8;
    uint64_t tick = soon - soon % period.tv_nsec;
    while (clock_ns(CLOCK_MONOTONIC) < tick + LATENESS_NS)
        continue;
}

/* In the program's process, just before execve. Reading one's own clock makes the scheduler book
 * the current time slice, to the cgroup as well. */
void cpu_start(struct run *run)
{
    pid_t self = getpid();
    if (run->config->accounting == BY_CGROUP) {
        uint64_t init_ns = process_ns(getppid());
        clock_ns(CLOCK_THREAD_CPUTIME_ID);
        run->cpu.start_ns = cgroup_ns() - init_ns;
    } else if (run->config->accounting == BY_TRACE) {
        uncounted[self / 8] |= 1 << self % 8;
        run->cpu.start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    }
}

/* Every tracee stops once before its first instruction, and again for each child or signal. */
void cpu_resume(struct run *run, pid_t pid, int stop_code)
{
    long signal = stop_code & 0xff;
    if (!run->cpu.is_following) {
        long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                       PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
        if (ptrace(PTRACE_SETOPTIONS, pid, NULL, options) < 0 && errno != ESRCH)
            fault("trace the program's children");
        run->cpu.is_following = true;
        signal = 0;
    }
    uncounted[pid / 8] |= 1 << pid % 8;
    bool is_of_our_making = stop_code >> 8 || signal == SIGSTOP;
    ptrace(PTRACE_CONT, pid, NULL, is_of_our_making ? 0 : signal);
}

uint64_t cpu_of_init_us(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

uint64_t cpu_of_living_ns(const struct run *run, pid_t pid)
{
    return run->config->accounting == BY_WALL || is_uncounted(pid) ? process_ns(pid) : 0;
}

/* Call this before reaping the zombie. */
void cpu_bury(struct run *run, pid_t pid)
{
    if (is_uncounted(pid)) {
        run->cpu.buried_ns += process_ns(pid);
        uncounted[pid / 8] &= ~(1 << pid % 8);
    }
}

uint64_t cpu_used_us(const struct run *run, uint64_t living_ns)
{
    if (run->config->accounting == BY_WALL)
        return now_us() - run->started_us;
    uint64_t end_ns = run->cpu.buried_ns + living_ns;
    if (run->config->accounting == BY_CGROUP) {
        uint64_t init_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        end_ns = cgroup_ns() - init_ns;
    }
    int64_t used_ns = end_ns - run->cpu.start_ns;
    return used_ns > 0 ? (used_ns + 500) / 1000 : 0;
}
