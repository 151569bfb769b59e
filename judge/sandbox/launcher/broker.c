/* Changes of mode and time at the `landlock` level, which init makes on the program's behalf if
 * the file lies in a folder that the program may write. Init opens the file once, and then both
 * checks and changes that descriptor, so there is no moment at which to swap it. */
#include "launcher.h"

#include <linux/seccomp.h>
#include <sys/ioctl.h>

/* The kernel's seccomp_notif and seccomp_notif_resp, which headers before Linux 5.0 lack. */
struct question {
    uint64_t id;
    uint32_t pid, flags;
    struct seccomp_data data;
};
struct answer {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
};
#define RECEIVE _IOWR('!', 0, struct question)
#define SEND _IOWR('!', 1, struct answer)

static ssize_t read_memory(int process, uint64_t address, void *data, size_t size)
{
    int memory = openat(process, "mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return -1;
    ssize_t got = pread(memory, data, size, address);
    close(memory);
    return got;
}

/* Opens what `folder` and the path at `address` mean to the program. No path means `folder`. */
static int open_as_named(int process, int folder, uint64_t address, int flags)
{
    char base_name[32] = "cwd", path[PATH_MAX] = "";
    if (address && read_memory(process, address, path, sizeof path - 1) <= 0)
        return -1;
    if (!strncmp(path, "/proc/self/", 11))
        return openat(process, path + 11, O_PATH | O_CLOEXEC);
    if (folder != AT_FDCWD)
        snprintf(base_name, sizeof base_name, "fd/%d", folder);
    int base = openat(process, base_name, O_PATH | O_CLOEXEC);
    if (base < 0 || !address)
        return base;
    int fd = openat(base, path, O_PATH | O_CLOEXEC | (flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0));
    close(base);
    return fd;
}

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && path[length] == '/';
}

static bool may_change(const struct run *run, const char *link)
{
    char path[PATH_MAX] = "";
    return readlink(link, path, sizeof path - 1) > 0 &&
           (lies_in(path, run->places.scratch) ||
            (run->request.writable && lies_in(path, run->places.entry)));
}

/* Returns an errno, or 0. */
static int perform(const struct run *run, int process, const struct seccomp_data *call)
{
    const __u64 *argument = call->args;
    uint64_t mode = call->nr == SYS_fchmodat ? argument[2] : argument[1];
    struct timespec times[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};
    if (call->nr == SYS_utimensat && argument[2] &&
        read_memory(process, argument[2], times, sizeof times) != sizeof times)
        return EFAULT;

    int fd = call->nr == SYS_utimensat  ? open_as_named(process, argument[0], argument[1], argument[3])
             : call->nr == SYS_fchmodat ? open_as_named(process, argument[0], argument[1], 0)
             : call->nr == SYS_fchmod   ? open_as_named(process, argument[0], 0, 0)
                                        : open_as_named(process, AT_FDCWD, argument[0], 0);
    if (fd < 0)
        return errno;

    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    int error = EPERM;
    if (may_change(run, link)) {
        long result = call->nr == SYS_utimensat
                          ? seccomp_own_call(SYS_utimensat, AT_FDCWD, (long)link, (long)times, 0)
                          : seccomp_own_call(SYS_fchmodat, AT_FDCWD, (long)link, mode & 0777, 0);
        error = result < 0 ? errno : 0;
    }
    close(fd);
    return error;
}

void broker_answer(struct run *run)
{
    struct question asked = {0};
    if (ioctl(run->config->listener, RECEIVE, &asked) < 0)
        return; /* the caller has gone */

    run->work.has_changed_metadata = true;
    char path[32];
    snprintf(path, sizeof path, "/proc/%u", asked.pid);
    int process = open(path, O_PATH | O_CLOEXEC);
    struct answer answer = {
        .id = asked.id,
        .error = process < 0 ? -EPERM : -perform(run, process, &asked.data),
    };
    close(process);
    ioctl(run->config->listener, SEND, &answer);
}
