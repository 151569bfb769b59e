/* What the program's living processes hold, from /proc. */
#include "launcher.h"

#include <dirent.h>

static bool belongs_to(const struct run *run, pid_t pid)
{
    return run->config->namespaces ? pid > 1 : pid > 0 && getpgid(pid) == run->leader;
}

static uint64_t number_after(const char *label, const char *text)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static uint64_t memory_kb(int task, const char *status, unsigned extras)
{
    char rollup[2048];
    if (extras & COUNT_SHARED_PAGES_ONCE && read_text(task, "smaps_rollup", rollup, sizeof rollup))
        return number_after("\nPss:", rollup) + number_after("\nVmPTE:", status);
    return number_after("\nVmRSS:", status) + number_after("\nVmPTE:", status);
}

/* A tmpfs knows of its own deleted files. */
static void count_hidden(const struct run *run, struct census *census, int task)
{
    bool is_on_disk = !run->config->namespaces || run->request.writable;
    uint64_t least_file_bytes = is_on_disk ? run->request.limits.scratch_bytes / 32 : 0;
    count_mappings(&census->mappings, task, least_file_bytes);
    if (is_on_disk)
        census->deleted_bytes += weigh_deleted_files(task);
}

/* The memory and files of a process show only in those of its threads that are alive, and the
 * first need not be one of them. */
static void count_process(const struct run *run, struct census *census, DIR *tasks, unsigned extras)
{
    bool counted = false, weighed = false;
    for (struct dirent *each; !(weighed && census->is_runnable) && (each = readdir(tasks));) {
        static char status[64 * 1024]; /* the list of groups, which comes first, can be long */
        if (*each->d_name == '.')
            continue;
        int task = openat(dirfd(tasks), each->d_name, O_PATH | O_CLOEXEC);
        if (task < 0)
            continue;
        if (read_text(task, "status", status, sizeof status)) {
            if (!counted)
                census->threads += number_after("\nThreads:", status);
            counted = true;
            census->is_runnable |= strstr(status, "\nState:\tR") != NULL;
            if (!weighed && (weighed = strstr(status, "\nVmRSS:"))) {
                census->processes++;
                census->memory_kb += memory_kb(task, status, extras);
                if (extras & FIND_WHAT_IS_HIDDEN)
                    count_hidden(run, census, task);
            }
        }
        close(task);
    }
}

struct census take_census(const struct run *run, unsigned extras)
{
    struct census census = {0};
    DIR *proc = opendir("/proc");
    if (!proc)
        fault("list /proc");
    for (struct dirent *each; (each = readdir(proc));) {
        char path[32];
        pid_t pid = atoi(each->d_name);
        if (!belongs_to(run, pid))
            continue;
        census.living_cpu_ns += cpu_of_living_ns(run, pid);
        census.pid_sum += pid;
        snprintf(path, sizeof path, "/proc/%d/task", pid);
        DIR *tasks = opendir(path);
        if (tasks) {
            count_process(run, &census, tasks, extras);
            closedir(tasks);
        }
        if (census.threads > run->request.limits.processes)
            break; /* in a storm of forks, every moment spent counting makes more to count */
    }
    closedir(proc);
    return census;
}
