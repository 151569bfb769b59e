/* The folder that a program starts in. It lies in the scratch folder, so it shares that one's limit
 * and its end. Init fills it, before the program's clock starts. */
#include "launcher.h"

#include <dirent.h>

#define NAME ".work"

static void copy(const char *source, int folder, const char *name)
{
    static char block[64 * 1024];
    struct stat kind;
    int from, to;
    MUST(from = open(source, O_RDONLY | O_CLOEXEC), "open %s", source);
    MUST(fstat(from, &kind), "open %s", source);
    MUST(to = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kind.st_mode & 0755),
         "copy %s", source);
    for (ssize_t size; (size = read(from, block, sizeof block));)
        if (size < 0 || write(to, block, size) != size)
            fault("copy %s", source);
    close(from);
    close(to);
}

void work_enter(struct run *run)
{
    struct work *work = &run->work;
    if (!run->request.work) {
        MUST(chdir(run->places.entry), "enter the entry's folder");
        return;
    }
    char path[PATH_MAX];
    join_path(path, run->places.scratch, NAME);
    if (mkdir(path, 0755) < 0 && errno != EEXIST)
        fault("make the working folder");
    MUST(work->folder = open(path, O_RDONLY | O_CLOEXEC), "open the working folder");
    MUST(fstat(work->folder, &work->made), "open the working folder");
    MUST(stat(run->places.scratch, &work->scratch), "open the scratch folder");
    for (char **step = run->request.work; *step; step += 3) {
        const char *verb = step[0], *name = step[1], *source = step[2];
        if (!strcmp(verb, "folder"))
            MUST(mkdirat(work->folder, name, 0755), "make the folder %s", name);
        else if (!strcmp(verb, "link"))
            MUST(symlinkat(source, work->folder, name), "link %s", name);
        else if (!strcmp(verb, "lock"))
            MUST(seccomp_own_call(SYS_fchmodat, work->folder, (long)name, 0555, 0), "lock %s", name);
        else
            copy(source, work->folder, name);
    }
    MUST(fchdir(work->folder), "enter the working folder");
}

/* Counts "." and "..". */
static size_t count_names(int folder)
{
    static char names[16 * 1024] __attribute__((aligned(8)));
    size_t count = 0;
    for (long size; (size = syscall(SYS_getdents64, folder, names, sizeof names));) {
        if (size < 0)
            return SIZE_MAX;
        for (long at = 0; at < size; count++)
            at += ((struct dirent64 *)(names + at))->d_reclen;
    }
    return count;
}

static bool is_same(const struct stat *before, int folder, const char *name, struct stat *now)
{
    return !fstatat(folder, name, now, AT_SYMLINK_NOFOLLOW) && now->st_ino == before->st_ino &&
           now->st_size == before->st_size;
}

static bool has_only_work(const struct run *run)
{
    const struct work *work = &run->work;
    int scratch = open(run->places.scratch, O_RDONLY | O_CLOEXEC);
    struct stat now;
    return scratch >= 0 && is_same(&work->made, scratch, NAME, &now) &&
           is_same(&work->scratch, scratch, ".", &now) &&
           !memcmp(&now.st_mtim, &work->scratch.st_mtim, sizeof now.st_mtim) &&
           count_names(scratch) == 3;
}

/* Making and removing folders on a disk costs as much as a fast program does. So if the program
 * has left no trace, the working folder is emptied for the next run, and this returns true.
 * Otherwise the judge removes it all. Only the top is touched, since the program may have put a link
 * in place of any folder below. Where a folder's size follows its contents, as on tmpfs, none passes.
 *
 * The kernel remembers each name that was looked for in vain, and whoever has the folder last pays for
 * forgetting them. So a program that had time to look for many keeps it, and none serves for long. */
bool work_clear(const struct run *run)
{
    const struct request *request = &run->request;
    if (!request->work || request->writable || run->config->namespaces ||
        run->facts.wall_us >= TICK_US || run->work.has_changed_metadata || !has_only_work(run))
        return false;
    size_t count = 2;
    uint64_t bytes = weight_of(&run->work.made);
    for (char **step = request->work; *step; step += 3, count++) {
        struct stat file;
        if (strchr(step[1], '/') || fstatat(run->work.folder, step[1], &file, AT_SYMLINK_NOFOLLOW) ||
            S_ISDIR(file.st_mode))
            return false;
        bytes += weight_of(&file);
    }
    if (count_names(run->work.folder) != count || bytes > request->limits.scratch_bytes)
        return false;
    for (char **step = request->work; *step; step += 3)
        MUST(unlinkat(run->work.folder, step[1], 0), "empty the working folder");
    return true;
}
