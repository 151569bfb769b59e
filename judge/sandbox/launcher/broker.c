/* What init does on a program's behalf at the `landlock` level, since Landlock cannot allow it
 * safely: changes of mode and time, files that the C library puts in shared folders, and signals. */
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
struct gift { /* seccomp_notif_addfd */
    uint64_t id;
    uint32_t flags, fd, their_fd, their_flags;
};
enum { CARRY_ON = 1 }; /* the kernel makes the call after all, and Landlock checks it */
#define RECEIVE _IOWR('!', 0, struct question)
#define SEND _IOWR('!', 1, struct answer)
#define GIVE _IOW('!', 3, struct gift)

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

/* Only in a folder that the program may write. Init opens the file once, and then both checks and
 * changes that descriptor, so there is no moment at which to swap it. Returns an errno, or 0. */
static int change_metadata(const struct run *run, int process, const struct seccomp_data *call)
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

/* What stands in the scratch folder for the path at `address`, if that is a file in /dev/shm. */
static bool shared_name(int process, uint64_t address, char name[PATH_MAX])
{
    char path[NAME_MAX + 1] = "";
    return read_memory(process, address, path, sizeof path - 1) > 0 && lies_in(path, "/dev/shm") &&
           !strchr(path + 9, '/') && snprintf(name, PATH_MAX, ".shm-%s", path + 9) > 0;
}

static bool is_tmp(int process, uint64_t address)
{
    char path[sizeof "/tmp"];
    return read_memory(process, address, path, sizeof path) == sizeof path &&
           !memcmp(path, "/tmp", sizeof path);
}

static int open_for(const struct run *run, const struct question *asked, int scratch, const char *name)
{
    int flags = asked->data.args[2];
    int kept = flags & (O_CREAT | O_EXCL | O_TRUNC | O_TMPFILE);
    int fd = openat(scratch, name, kept | O_RDWR | O_NOFOLLOW, 0600);
    if (fd < 0)
        return -1;
    struct gift gift = {.id = asked->id, .fd = fd, .their_flags = flags & O_CLOEXEC};
    int theirs = ioctl(run->config->listener, GIVE, &gift), error = errno;
    close(fd);
    errno = error;
    return theirs;
}

/* Whatever TMPDIR says, tmpfile() uses /tmp, and semaphores and shared memory use /dev/shm. Those
 * files go to the top of the scratch folder, which the program cannot replace, and no link is
 * followed from there. Any other path is left to the kernel. */
static struct answer redirect(const struct run *run, int process, const struct question *asked)
{
    const __u64 *argument = asked->data.args;
    int number = asked->data.nr;
    bool has_folders = number == SYS_openat || number == SYS_linkat || number == SYS_unlinkat;
    bool links = number == SYS_linkat ONLY_ON_X86(|| number == SYS_link);
    uint64_t first = argument[has_folders], second = argument[has_folders ? 3 : 1];
    char name[PATH_MAX] = ".", new_name[PATH_MAX];
    bool is_nameless = number == SYS_openat && (argument[2] & O_TMPFILE) == O_TMPFILE;
    if (!(is_nameless ? is_tmp(process, first) : shared_name(process, first, name)) ||
        (links && !shared_name(process, second, new_name)))
        return (struct answer){.flags = CARRY_ON};

    int scratch = open(run->places.scratch, O_PATH | O_CLOEXEC);
    int result = number == SYS_openat ? open_for(run, asked, scratch, name)
                 : links              ? linkat(scratch, name, scratch, new_name, 0)
                                      : unlinkat(scratch, name, 0);
    struct answer answer = {.value = result < 0 ? 0 : result, .error = result < 0 ? -errno : 0};
    close(scratch);
    return answer;
}

/* All of a run's processes are in one group, which none can leave or join. A signal to the caller
 * is left to the kernel, since it would interrupt the call that waits for us. */
static struct answer send_signal(const struct run *run, int process, pid_t pid, int number)
{
    char thread[32];
    snprintf(thread, sizeof thread, "task/%d", pid);
    if (!faccessat(process, thread, F_OK, 0))
        return (struct answer){.flags = CARRY_ON};
    pid_t group = getpgid(pid);
    if (group >= 0 && group != run->leader)
        return (struct answer){.error = -EPERM};
    bool is_sent = group >= 0 && !seccomp_own_call(SYS_kill, pid, number, 0, 0);
    return (struct answer){.error = is_sent ? 0 : -errno};
}

void broker_answer(struct run *run)
{
    struct question asked = {0};
    if (ioctl(run->config->listener, RECEIVE, &asked) < 0)
        return; /* the caller has gone */

    char path[32];
    snprintf(path, sizeof path, "/proc/%u", asked.pid);
    int process = open(path, O_PATH | O_CLOEXEC);
    struct answer answer = {0};
    switch (asked.data.nr) {
    case SYS_kill:
        answer = send_signal(run, process, asked.data.args[0], asked.data.args[1]);
        break;
    ONLY_ON_X86(case SYS_link: case SYS_unlink:)
    case SYS_openat:
    case SYS_linkat:
    case SYS_unlinkat:
        answer = redirect(run, process, &asked);
        run->work.has_changed_metadata |= answer.flags != CARRY_ON;
        break;
    default:
        run->work.has_changed_metadata = true;
        answer.error = process < 0 ? -EPERM : -change_metadata(run, process, &asked.data);
    }
    close(process);
    answer.id = asked.id;
    ioctl(run->config->listener, SEND, &answer);
}
