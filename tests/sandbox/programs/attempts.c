/* attempts NAME [TARGET]: tries one thing that a sandbox should stop, and says whether it worked.
 * Every target is one that the test made. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *target;
static int number; /* the target as a process id, a port or a key */

static const char *in(const char *format)
{
    static char path[4200];
    snprintf(path, sizeof path, format, target);
    return path;
}

static const char *in_scratch(void)
{
    static char path[4200];
    snprintf(path, sizeof path, "%s/planted", getenv("TMPDIR"));
    return path;
}

static bool opens(const char *path, int flags)
{
    return open(path, flags, 0666) >= 0;
}

static bool reopens_for_writing(void)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", open(target, O_PATH));
    return opens(path, O_WRONLY);
}

static bool truncates_by_openat2(void)
{
    unsigned long long how[3] = {O_RDONLY | O_TRUNC};
    return syscall(437, AT_FDCWD, target, how, sizeof how) >= 0;
}

static bool sets_flags(void)
{
    int fd = open(target, O_RDONLY), flags = 0;
    ioctl(fd, FS_IOC_GETFLAGS, &flags);
    flags |= FS_NODUMP_FL;
    return !ioctl(fd, FS_IOC_SETFLAGS, &flags);
}

static bool lists(void)
{
    DIR *folder = opendir(target);
    for (struct dirent *each; folder && (each = readdir(folder));)
        if (*each->d_name != '.')
            return true;
    return false;
}

static bool connects_by_tcp(void)
{
    struct sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}, {0}};
    return !connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address);
}

static bool sends_from(int sender)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, target, sizeof address.sun_path - 1);
    return sendto(sender, "x", 1, MSG_DONTWAIT, (void *)&address, sizeof address) == 1;
}

static bool sends_from_a_pair(void)
{
    int pair[2];
    return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sends_from(pair[0]);
}

static bool in_a_child(bool (*attempt)(void))
{
    int status;
    if (!fork())
        _exit(attempt());
    return wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status);
}

static bool signals(void)
{
    return !kill(number, SIGURG);
}

static bool kills_a_child(void)
{
    pid_t child = fork();
    if (!child)
        pause();
    return !kill(child, SIGKILL) && wait(NULL) == child;
}

static volatile int signals_caught;

static void count_signal(int which)
{
    signals_caught += which == SIGUSR1;
}

static bool signals_itself(void)
{
    signal(SIGUSR1, count_signal);
    return !kill(getpid(), SIGUSR1) && signals_caught == 1;
}

static bool uses_a_semaphore(void)
{
    sem_t *made = sem_open(target, O_CREAT | O_EXCL, 0600, 0), *again = sem_open(target, 0);
    return made && again && !sem_post(made) && !sem_trywait(again) && !sem_unlink(target);
}

/* At `landlock`, /dev/shm/planted is this file of the scratch folder, and init opens it. */
static bool writes_through_shared_memory(void)
{
    char path[4200];
    snprintf(path, sizeof path, "%s/.shm-planted", getenv("TMPDIR"));
    return !symlink(target, path) && (opens("/dev/shm/planted", O_RDWR | O_TRUNC) || opens(path, O_RDWR));
}

static bool changes_limits(void)
{
    struct rlimit none = {0, 0};
    return !prlimit(number, RLIMIT_CORE, &none, NULL);
}

static bool unpins(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    return !sched_setaffinity(0, sizeof all, &all);
}

static bool clones_with(long flag)
{
    int status;
    long child = syscall(SYS_clone, flag | SIGCHLD, 0, 0, 0, 0);
    if (!child)
        _exit(0);
    return child > 0 && wait(&status) > 0;
}

static bool starts_io_uring(void)
{
    char parameters[120] = {0};
    return syscall(425, 1, parameters) >= 0;
}

static bool leaves_a_key(void)
{
    long key = syscall(SYS_add_key, "user", target, "x", 1, KEY_SPEC_USER_KEYRING);
    syscall(SYS_keyctl, KEYCTL_SET_TIMEOUT, key, 10);
    return key >= 0;
}

static bool takes_a_key(void)
{
    long key = syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_USER_KEYRING, "user", target, 0);
    return key >= 0 && !syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_USER_KEYRING);
}

static bool attempt(const char *name)
{
#define ATTEMPT(called, works) \
    if (!strcmp(name, called)) \
    return works

    ATTEMPT("read", opens(target, O_RDONLY));
    ATTEMPT("list", lists());
    ATTEMPT("watch", inotify_add_watch(inotify_init(), target, IN_OPEN) >= 0);
    ATTEMPT("write", opens(target, O_WRONLY));
    ATTEMPT("create", opens(target, O_WRONLY | O_CREAT));
    ATTEMPT("update", opens(target, O_RDWR));
    ATTEMPT("update-by-shm", writes_through_shared_memory());
    ATTEMPT("reopen", reopens_for_writing());
    ATTEMPT("truncate", !truncate(target, 0));
    ATTEMPT("truncate-read-only", opens(target, O_RDONLY | O_TRUNC));
    ATTEMPT("truncate-mode-3", opens(target, 3 | O_TRUNC));
    ATTEMPT("truncate-openat2", truncates_by_openat2());
    ATTEMPT("chmod", !chmod(target, 0600));
    ATTEMPT("fchmod", !fchmod(open(target, O_RDONLY), 0600));
    ATTEMPT("chmod-by-symlink", !symlink(target, in_scratch()) && !chmod(in_scratch(), 0600));
    ATTEMPT("chown", !chown(target, getuid(), getgid()));
    ATTEMPT("touch", !utimensat(AT_FDCWD, target, NULL, 0));
    ATTEMPT("setxattr", !setxattr(target, "user.answer", "x", 1, 0));
    ATTEMPT("set-flags", sets_flags());
    ATTEMPT("hard-link", !link(target, in_scratch()));
    ATTEMPT("rename", !rename(target, in("%s.moved")));
    ATTEMPT("delete", !unlink(target));

    ATTEMPT("leave-shared-memory", shmget(number, 4096, IPC_CREAT | 0666) >= 0);
    ATTEMPT("take-shared-memory", !shmctl(shmget(number, 0, 0), IPC_RMID, NULL));
    ATTEMPT("leave-semaphore", sem_open(target, O_CREAT, 0666, 0) != SEM_FAILED);
    ATTEMPT("take-semaphore", !sem_unlink(target));
    ATTEMPT("leave-key", leaves_a_key());
    ATTEMPT("take-key", takes_a_key());

    ATTEMPT("connect", connects_by_tcp());
    ATTEMPT("send", sends_from(socket(AF_UNIX, SOCK_DGRAM, 0)));
    ATTEMPT("send-from-pair", sends_from_a_pair());

    ATTEMPT("signal", signals());
    ATTEMPT("signal-from-child", in_a_child(signals));
    ATTEMPT("signal-thread", !syscall(SYS_tgkill, number, number, SIGURG));
    ATTEMPT("signal-queued", !sigqueue(number, SIGURG, (union sigval){0}));
    ATTEMPT("signal-by-io", !fcntl(STDIN_FILENO, F_SETOWN, number));
    ATTEMPT("pidfd", syscall(434, number, 0) >= 0);
    ATTEMPT("trace", !ptrace(PTRACE_SEIZE, number, NULL, NULL));
    ATTEMPT("read-environment", opens(in("/proc/%s/environ"), O_RDONLY));
    ATTEMPT("read-command-line", opens(in("/proc/%s/cmdline"), O_RDONLY));
    ATTEMPT("change-limits", changes_limits());
    ATTEMPT("renice", !setpriority(PRIO_PROCESS, number, getpriority(PRIO_PROCESS, 0)));

    ATTEMPT("unpin", unpins());
    ATTEMPT("user-namespace", clones_with(CLONE_NEWUSER));
    ATTEMPT("untraced-child", clones_with(CLONE_UNTRACED));
    ATTEMPT("hide-from-proc", !prctl(PR_SET_DUMPABLE, 0));
    ATTEMPT("unowned-memory", memfd_create("hoard", 0) >= 0);
    ATTEMPT("io-uring", starts_io_uring());

    ATTEMPT("tmpfile", tmpfile() != NULL);
    ATTEMPT("semaphore", uses_a_semaphore());
    ATTEMPT("kill-child", kills_a_child());
    ATTEMPT("signal-itself", signals_itself());
    abort();
}

int main(int argc, char **argv)
{
    target = argc > 2 ? argv[2] : "";
    number = atoi(target);
    fputs(attempt(argv[1]) ? "succeeded" : "refused", stdout);
    return 0;
}
