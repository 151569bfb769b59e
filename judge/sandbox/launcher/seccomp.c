/* The system calls that a program may not make, each with its reason. The first rule that matches
 * decides. A denied call fails with an error, so that a runtime can try another way. */
#include "launcher.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "the launcher supports x86-64 and arm64"
#endif

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))
#define DENY FAIL(EPERM)
#define PRETEND FAIL(0)
/* SECCOMP_RET_USER_NOTIF and its flag, which headers before Linux 5.0 lack. */
#define ASK_BROKER 0x7fc00000u
#define NEW_LISTENER (1u << 3)
#define WAIT_KILLABLE (1u << 5) /* from Linux 5.19 */
#define NEGATIVE (1u << 31)

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define UNLESS_EQUAL(value, skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip)
#define NUMBER(number, action) UNLESS_EQUAL(number, 1), RETURN(action)
#define CALL(name, action) NUMBER(SYS_##name, action)
/* Looks at the argument's low 32 bits, as the kernel does for every argument that we test. */
#define WHEN_MASKED(name, argument, mask, value, action)                                          \
    UNLESS_EQUAL(SYS_##name, 5), LOAD(args[argument]), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask), \
        UNLESS_EQUAL(value, 1), RETURN(action), LOAD(nr)
#define WHEN(name, argument, value, action) WHEN_MASKED(name, argument, ~0u, value, action)

enum { FIRST_RECENT_CALL = 424, CLOSE_RANGE = 436, FACCESSAT2 = 439, EPOLL_PWAIT2 = 441 };
enum { LANDLOCK_CREATE = 444, LANDLOCK_ADD = 445, LANDLOCK_RESTRICT = 446 };
enum { ADVISE_COLD = 20, ADVISE_PAGEOUT = 21, SET_WRITE_HINT = 1036 };

static int install(struct sock_filter *rules, size_t count, unsigned flags)
{
    struct sock_fprog program = {count, rules};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

/* Installed once, so it binds the launcher and init too. */
void seccomp_for_every_level(void)
{
    struct sock_filter rules[] = {
        /* Another calling convention has other numbers. */
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
        RETURN(SECCOMP_RET_KILL_PROCESS),
        LOAD(nr),

        /* Calls newer than Linux 5.0 do not exist unless named here, so a future kernel opens no
         * gap. This takes in x32, io_uring, pidfds, and clone3 and openat2, whose arguments a
         * filter cannot read. */
        NUMBER(CLOSE_RANGE, ALLOW), NUMBER(FACCESSAT2, ALLOW), NUMBER(EPOLL_PWAIT2, ALLOW),
        NUMBER(LANDLOCK_CREATE, ALLOW), NUMBER(LANDLOCK_ADD, ALLOW),
        NUMBER(LANDLOCK_RESTRICT, ALLOW),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_RECENT_CALL, 0, 1),
        RETURN(FAIL(ENOSYS)),

        /* A new user namespace would bring capabilities. The other kinds, and mount, need one. */
        WHEN_MASKED(clone, 0, CLONE_NEWUSER, CLONE_NEWUSER, DENY),
        CALL(unshare, DENY), CALL(setns, DENY),

        /* An untraced child would work for free. */
        WHEN_MASKED(clone, 0, CLONE_UNTRACED, CLONE_UNTRACED, DENY),

        /* No looking into other processes. The three requests that cpu.c needs attach to none. */
        WHEN(ptrace, 0, PTRACE_TRACEME, ALLOW), WHEN(ptrace, 0, PTRACE_SETOPTIONS, ALLOW),
        WHEN(ptrace, 0, PTRACE_CONT, ALLOW), CALL(ptrace, DENY),
        CALL(process_vm_readv, DENY), CALL(process_vm_writev, DENY), CALL(kcmp, DENY),

        /* A run stays on its core, and alters nobody's scheduling or limits. */
        CALL(sched_setaffinity, DENY), CALL(sched_setscheduler, DENY), CALL(sched_setparam, DENY),
        CALL(sched_setattr, DENY), CALL(setpriority, DENY), CALL(ioprio_set, DENY),
        CALL(migrate_pages, DENY), CALL(move_pages, DENY),
        WHEN(prlimit64, 0, 0, ALLOW), CALL(prlimit64, DENY),

        /* The census must be able to read its /proc folder. */
        WHEN(prctl, 0, PR_SET_DUMPABLE, DENY),

        /* No sockets but a connected pair. One of datagrams could send to any address. */
        WHEN_MASKED(socketpair, 1, 0xf, SOCK_STREAM, ALLOW),
        WHEN_MASKED(socketpair, 1, 0xf, SOCK_SEQPACKET, ALLOW),
        CALL(socketpair, FAIL(EACCES)), CALL(socket, FAIL(EACCES)),
        CALL(bind, FAIL(EACCES)), CALL(connect, FAIL(EACCES)),

        /* These outlive a run, or hold memory that belongs to no process. */
        CALL(shmget, DENY), CALL(shmat, DENY), CALL(shmctl, DENY),
        CALL(semget, DENY), CALL(semop, DENY), CALL(semtimedop, DENY), CALL(semctl, DENY),
        CALL(msgget, DENY), CALL(msgsnd, DENY), CALL(msgrcv, DENY), CALL(msgctl, DENY),
        CALL(mq_open, DENY), CALL(mq_unlink, DENY),
        CALL(add_key, DENY), CALL(request_key, DENY), CALL(keyctl, DENY),
        CALL(memfd_create, FAIL(ENOSYS)),

        /* These would slow a rival down, by evicting or holding up the files that both read. */
        CALL(fadvise64, PRETEND), CALL(sync, PRETEND), CALL(syncfs, PRETEND),
        WHEN(madvise, 2, ADVISE_COLD, PRETEND), WHEN(madvise, 2, ADVISE_PAGEOUT, PRETEND),
        WHEN(fcntl, 1, F_SETLEASE, DENY),

        /* This is kept with a file, even a read-only one, for a later run to read. */
        WHEN(fcntl, 1, SET_WRITE_HINT, DENY),

        /* This fills a disk faster than we look. The C library falls back on writing. */
        CALL(fallocate, FAIL(EOPNOTSUPP)),

        /* File systems hide many calls behind ioctl, such as setting a file's flags. */
        WHEN(ioctl, 1, FIONREAD, ALLOW), WHEN(ioctl, 1, FIONBIO, ALLOW),
        WHEN(ioctl, 1, FIOCLEX, ALLOW), WHEN(ioctl, 1, FIONCLEX, ALLOW),
        WHEN_MASKED(ioctl, 1, 0xff00, '!' << 8, ALLOW), /* seccomp's own, for broker.c */
        CALL(ioctl, FAIL(ENOTTY)),

        /* These watch what others do, or open a file without a path. */
        CALL(inotify_add_watch, DENY), CALL(fanotify_init, DENY), WHEN(fcntl, 1, F_NOTIFY, DENY),
        CALL(syslog, DENY), CALL(open_by_handle_at, DENY),

        /* No entry needs these, and they are where kernel exploits start. */
        CALL(bpf, DENY), CALL(perf_event_open, DENY), CALL(userfaultfd, DENY),
        CALL(io_setup, DENY), CALL(vmsplice, DENY), CALL(quotactl, DENY),
        ONLY_ON_X86(CALL(modify_ldt, DENY), CALL(uselib, DENY), )

        RETURN(ALLOW),
    };
    MUST(install(rules, COUNT(rules), 0), "install a seccomp filter");
}

/* A filter takes a sixth of a millisecond to install, so that of the `landlock` level is also
 * installed once. Four of its calls are needed to run programs. They pass with this number as their
 * sixth argument, which none of them uses. No program can read it, here or in the filter. */
static uint32_t password[2];

#define WITH_PASSWORD(name)                                                                      \
    UNLESS_EQUAL(SYS_##name, 6), LOAD(args[5]), UNLESS_EQUAL(password[0], 3),                    \
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5]) + 4),          \
        UNLESS_EQUAL(password[1], 1), RETURN(ALLOW), LOAD(nr)

long seccomp_own_call(long number, long first, long second, long third, long fourth)
{
    uint64_t sixth = (uint64_t)password[1] << 32 | password[0];
    return syscall(number, first, second, third, fourth, 0L, sixth);
}

static int install_for_landlock(int landlock_version, uint32_t brokered, unsigned flags)
{
    uint32_t offered = brokered == ASK_BROKER ? ASK_BROKER : ALLOW; /* these are safe unasked */
    struct sock_filter rules[] = {
        LOAD(nr),
        WITH_PASSWORD(setpgid), WITH_PASSWORD(fchmodat), WITH_PASSWORD(utimensat),
        WITH_PASSWORD(kill),

        /* One process group, so that one signal ends them all. */
        CALL(setsid, DENY), CALL(setpgid, DENY),

        /* These have the kernel signal a process of the caller's choice. */
        WHEN(fcntl, 1, F_SETOWN, DENY), WHEN(fcntl, 1, F_SETOWN_EX, DENY),

        /* Before version 3 Landlock sees truncation only in a file that is opened for writing. */
        CALL(truncate, landlock_version >= 3 ? ALLOW : FAIL(EACCES)),
        WHEN_MASKED(openat, 2, O_TRUNC | 3, O_TRUNC | O_RDONLY, FAIL(EACCES)),
        /* Access mode 3 asks for neither reading nor writing, so Landlock checks nothing. */
        WHEN_MASKED(openat, 2, 3, 3, FAIL(EACCES)),
        ONLY_ON_X86(WHEN_MASKED(open, 1, O_TRUNC | 3, O_TRUNC | O_RDONLY, FAIL(EACCES)),
                    WHEN_MASKED(open, 1, 3, 3, FAIL(EACCES)), )

        /* These may name a file that broker.c keeps in the scratch folder. Init's own begin from a
         * descriptor, or it would wait for itself. */
        UNLESS_EQUAL(SYS_openat, 7), LOAD(args[0]), UNLESS_EQUAL((uint32_t)AT_FDCWD, 4),
        LOAD(args[2]), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 3), UNLESS_EQUAL(O_RDWR, 1),
        RETURN(offered), LOAD(nr),
        WHEN(linkat, 0, (uint32_t)AT_FDCWD, offered), WHEN(unlinkat, 0, (uint32_t)AT_FDCWD, offered),
        ONLY_ON_X86(CALL(link, offered), CALL(unlink, offered), )

        /* A signal to one process, for as long as Landlock lets signals out. */
        WHEN(kill, 0, 0, ALLOW),
        WHEN_MASKED(kill, 0, NEGATIVE, 0, landlock_version < 6 ? offered : ALLOW),

        /* Landlock does not cover modes and times. Builds need them, so broker.c decides. */
        CALL(fchmod, brokered), CALL(fchmodat, brokered), CALL(utimensat, brokered),
        ONLY_ON_X86(CALL(chmod, brokered), CALL(utime, DENY), CALL(utimes, DENY),
                    CALL(futimesat, DENY), )
        CALL(seccomp, DENY), /* a listener of its own could answer in the broker's place */

        /* Nor owners and extended attributes. */
        CALL(fchown, DENY), CALL(fchownat, DENY),
        ONLY_ON_X86(CALL(chown, DENY), CALL(lchown, DENY), )
        CALL(setxattr, FAIL(ENOTSUP)), CALL(lsetxattr, FAIL(ENOTSUP)),
        CALL(fsetxattr, FAIL(ENOTSUP)), CALL(removexattr, FAIL(ENOTSUP)),
        CALL(lremovexattr, FAIL(ENOTSUP)), CALL(fremovexattr, FAIL(ENOTSUP)),
        CALL(getxattr, FAIL(ENOTSUP)), CALL(lgetxattr, FAIL(ENOTSUP)),

        RETURN(ALLOW),
    };
    return install(rules, COUNT(rules), flags);
}

/* Returns the broker's descriptor, or -1 if there can be no broker: the kernel allows one listener,
 * and some container runtimes have taken it. */
int seccomp_for_landlock(int landlock_version)
{
    MUST(syscall(SYS_getrandom, password, sizeof password, 0), "draw a random number");
    /* A signal must not restart a call that the broker has made, or it would be made twice. */
    int listener = install_for_landlock(landlock_version, ASK_BROKER, NEW_LISTENER | WAIT_KILLABLE);
    if (listener < 0)
        listener = install_for_landlock(landlock_version, ASK_BROKER, NEW_LISTENER);
    if (listener < 0)
        MUST(install_for_landlock(landlock_version, DENY, 0), "install a seccomp filter");
    return listener;
}

/* In the program's process. Before version 6 Landlock lets signals out, and a filter knows of no
 * process but the first. The broker knows the others. */
void seccomp_confine_signals(bool has_broker)
{
    uint32_t self = getpid();
    struct sock_filter rules[] = {
        LOAD(nr),
        WHEN(kill, 0, 0, ALLOW), WHEN(kill, 0, self, ALLOW), WHEN(kill, 0, -self, ALLOW),
        WHEN_MASKED(kill, 0, NEGATIVE, 0, has_broker ? ALLOW : DENY),
        WHEN(tgkill, 0, self, ALLOW), WHEN(tkill, 0, self, ALLOW),
        CALL(kill, DENY), CALL(tgkill, DENY), CALL(tkill, DENY),
        CALL(rt_sigqueueinfo, DENY), CALL(rt_tgsigqueueinfo, DENY),
        RETURN(ALLOW),
    };
    struct sock_fprog program = {COUNT(rules), rules};
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "install a seccomp filter");
}
