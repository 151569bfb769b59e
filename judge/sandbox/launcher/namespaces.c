/* The file system that a program sees at the `namespaces` level.
 *
 * The launcher builds a read-only root once, and leaves the host's tree behind. Two of its mounts
 * are there for init alone: the host's /proc, without which the kernel grants no fresh one, and the
 * workspace, at /entry. Init covers both, and a program has no way to lift a cover. */
#include "launcher.h"

#include <dirent.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#define HOST "/.host"

/* Nothing can be left in the network or IPC namespace, since seccomp denies sockets, System V IPC
 * and message queues. So runs can share them, which halves the cost of a run. */
void namespaces_enter(void)
{
    MUST(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC),
         "create user namespaces");
}

static void make_parents(const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0755); /* whoever uses it will report a failure */
    }
}

static void bind(const char *source, const char *target)
{
    struct stat kind;
    MUST(stat(source, &kind), "find %s", target);
    make_parents(target);
    if (S_ISDIR(kind.st_mode))
        mkdir(target, 0755);
    else
        mknod(target, S_IFREG | 0644, 0);
    MUST(mount(source, target, NULL, MS_BIND | MS_REC, NULL), "mount %s", target);
}

static void show(const char *path, const char *target)
{
    char source[PATH_MAX];
    join_path(source, HOST, path);
    bind(source, target);
}

static void mount_tmpfs(const char *target, const char *options)
{
    MUST(mount("tmpfs", target, "tmpfs", MS_NOSUID | MS_NODEV, options), "mount %s", target);
}

/* A user namespace may not clear the flags that the host set, so they are repeated. */
static int make_read_only(const char *target)
{
    struct statvfs now;
    if (statvfs(target, &now) < 0)
        return -1;
    unsigned long kept =
        (now.f_flag & ST_NODEV ? MS_NODEV : 0) | (now.f_flag & ST_NOEXEC ? MS_NOEXEC : 0);
    return mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | kept, NULL);
}

static bool is_for_init(const char *path)
{
    return !strcmp(path, "/entry") || !strcmp(path, "/proc") || !strncmp(path, "/proc/", 6);
}

/* One by one, since a remount leaves the mounts beneath it writable. */
static void make_all_read_only(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        fault("list the mounts");
    for (struct mntent *each; (each = getmntent(mounts));) {
        /* These errors mean that the mount is covered by another, or beyond our reach. */
        if (!is_for_init(each->mnt_dir) && make_read_only(each->mnt_dir) < 0 && errno != ENOENT &&
            errno != EINVAL && errno != EACCES)
            fault("make %s read-only", each->mnt_dir);
    }
    endmntent(mounts);
}

void namespaces_build_root(const struct config *config)
{
    MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make mounts private");
    mount_tmpfs(config->workspace, "mode=755");
    MUST(chdir(config->workspace), "enter the new root");
    MUST(mkdir("." HOST, 0755), "make room for the host's tree");
    MUST(syscall(SYS_pivot_root, ".", "." HOST), "change the root");

    for (char **step = config->view; *step; step += 3) {
        const char *verb = step[0], *path = step[1];
        if (!strcmp(verb, "hide")) {
            mount_tmpfs(path, "mode=755");
        } else if (!strcmp(verb, "link")) {
            make_parents(path);
            MUST(symlink(step[2], path), "link %s", path);
        } else {
            show(path, path);
        }
    }
    show("/proc", "/proc");
    show(config->workspace, "/entry");
    mkdir("/puzzle", 0755);
    mkdir("/support", 0755);
    mkdir("/tmp", 0755);

    MUST(umount2(HOST, MNT_DETACH), "leave the host's tree");
    MUST(rmdir(HOST), "leave the host's tree");
    make_all_read_only();
}

void namespaces_mount_proc(void)
{
    MUST(mount("proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=2"),
         "mount a fresh /proc");
}

static void mount_folder(const char *name, const char *target, bool writable)
{
    char source[PATH_MAX];
    if (!*name)
        return;
    join_path(source, "/entry", name);
    MUST(mount(source, target, NULL, MS_BIND, NULL), "mount %s", target);
    if (!writable)
        MUST(make_read_only(target), "make %s read-only", target);
}

static bool view_reaches_into_tmp(const struct config *config)
{
    for (char **step = config->view; *step; step += 3)
        if (!strncmp(step[1], "/tmp/", 5))
            return true;
    return false;
}

/* A toolchain may lie beneath /tmp. Our working folder is still the one that is covered. */
static void carry_over_into_tmp(void)
{
    char target[PATH_MAX];
    DIR *covered = opendir(".");
    if (!covered)
        fault("list /tmp");
    for (struct dirent *each; (each = readdir(covered));) {
        if (strcmp(each->d_name, ".") && strcmp(each->d_name, "..")) {
            join_path(target, "/tmp", each->d_name);
            bind(each->d_name, target);
        }
    }
    closedir(covered);
}

static void mount_scratch(const struct run *run)
{
    /* A little more than the limit, so that whoever fills it is seen to be over. */
    unsigned long long size = run->request.limits.scratch_bytes + MB;
    char options[100];
    snprintf(options, sizeof options, "mode=755,size=%llu,nr_inodes=%llu", size, size / 4096);
    MUST(chdir("/tmp"), "enter /tmp");
    mount_tmpfs("/tmp", options);
    if (view_reaches_into_tmp(run->config))
        carry_over_into_tmp();
}

void namespaces_mount_folders(struct run *run)
{
    mount_scratch(run);
    mount_folder(run->request.puzzle, "/puzzle", false);
    mount_folder(run->request.support, "/support", false);
    mount_folder(run->request.entry, "/entry", run->request.writable); /* last: it is the cover */
    strcpy(run->places.entry, "/entry");
    strcpy(run->places.scratch, "/tmp");
}
