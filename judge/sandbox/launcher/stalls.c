/* For how long the host kept the program from running.
 *
 * Of the time between two ticks, some went to the program or to init. The rest is "lost", and is
 * the host's doing in two cases:
 *
 *   stopped    Init was late too, so the sandbox was frozen or out of its CPU quota.
 *   crowded    The program wanted the core at both ticks. This is only a sample, so it counts no
 *              further than the core was in use by others, a hypervisor included.
 *
 * What the program's own threads take from each other is not lost, and one that sleeps or has
 * stopped itself does not want the core.
 */
#include "launcher.h"

/* A crowded core makes init a little late too, which is nothing to a program that is asleep. */
enum { LATE_US = 3000, VERY_LATE_US = 100000 };

/* Negative if it cannot be told. */
static int64_t idle_us(int core)
{
    FILE *stat = fopen("/proc/stat", "re");
    if (!stat)
        return -1;
    char line[256], name[16];
    long long idle, waiting, found = -1;
    int length = snprintf(name, sizeof name, "cpu%d ", core);
    while (found < 0 && fgets(line, sizeof line, stat) && !strncmp(line, "cpu", 3))
        if (!strncmp(line, name, length) &&
            sscanf(line + length, "%*s %*s %*s %lld %lld", &idle, &waiting) == 2)
            found = (idle + waiting) * 1000000 / sysconf(_SC_CLK_TCK);
    fclose(stat);
    return found;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void stalls_note(struct run *run, const struct census *census, uint64_t at_us)
{
    struct stalls *seen = &run->stalls;
    bool wants_core = census->is_runnable && !seen->last.was_asleep;
    uint64_t program_us = run->facts.cpu_us, init_us = cpu_of_init_us();
    if (run->config->accounting == BY_WALL) {
        /* Only the living can be counted, so a birth or a death spoils the comparison. */
        program_us = census->living_cpu_ns / 1000;
        wants_core &= census->pid_sum == seen->last.pid_sum;
        seen->last.program_us = least(seen->last.program_us, program_us);
    }
    int64_t passed = at_us - (seen->last.at_us ? seen->last.at_us : run->started_us);
    int64_t lost = passed - (program_us - seen->last.program_us) - (init_us - seen->last.init_us);
    int64_t late = least(lost, passed - TICK_US);
    if (late < (wants_core ? LATE_US : VERY_LATE_US))
        late = 0;

    seen->stopped_us += late;
    if (seen->has_seen_crowd) {
        seen->lost_us += lost;
        seen->crowded_us += wants_core ? lost - late : 0;
    } else if (wants_core && lost > TICK_US / 10) {
        seen->has_seen_crowd = true;
        seen->idle_before_us = idle_us(run->config->core);
    }
    seen->last.at_us = at_us, seen->last.program_us = program_us, seen->last.init_us = init_us;
    seen->last.pid_sum = census->pid_sum, seen->last.was_asleep = !census->is_runnable;
}

/* Init may wait for a disk that the program keeps busy, which must not pass for a stall. */
void stalls_skip(struct run *run, uint64_t until_us)
{
    run->stalls.last.at_us = until_us, run->stalls.last.init_us = cpu_of_init_us();
}

uint64_t stalls_total_us(const struct run *run)
{
    const struct stalls *seen = &run->stalls;
    int64_t idle = seen->crowded_us > 0 && seen->idle_before_us >= 0 ? idle_us(run->config->core) : -1;
    int64_t in_use_us = seen->lost_us - (idle - seen->idle_before_us);
    int64_t proven_us = idle < 0 ? 0 : least(seen->crowded_us, in_use_us);
    return seen->stopped_us + (proven_us > 0 ? proven_us : 0);
}
