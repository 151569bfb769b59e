/* The folder that a program starts in. It lies in the scratch folder, so it shares that one's limit
 * and its end. Init fills it, before the program's clock starts. */
#include "launcher.h"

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
    if (!run->request.work) {
        MUST(chdir(run->places.entry), "enter the entry's folder");
        return;
    }
    char path[PATH_MAX];
    join_path(path, run->places.scratch, NAME);
    MUST(mkdir(path, 0755), "make the working folder");
    MUST(run->folder = open(path, O_PATH | O_CLOEXEC), "open the working folder");
    for (char **step = run->request.work; *step; step += 3) {
        const char *verb = step[0], *name = step[1], *source = step[2];
        if (!strcmp(verb, "folder"))
            MUST(mkdirat(run->folder, name, 0755), "make the folder %s", name);
        else if (!strcmp(verb, "link"))
            MUST(symlinkat(source, run->folder, name), "link %s", name);
        else
            copy(source, run->folder, name);
    }
    MUST(fchdir(run->folder), "enter the working folder");
}

/* Spares the judge a slower walk in the usual case; it removes whatever stays. Only the top is
 * touched, since the program may have put a link in place of any folder below. */
void work_clear(const struct run *run)
{
    if (!run->request.work || run->config->namespaces)
        return;
    for (char **step = run->request.work; *step; step += 3)
        if (!strchr(step[1], '/'))
            unlinkat(run->folder, step[1], 0);
    char path[PATH_MAX];
    join_path(path, run->places.scratch, NAME);
    rmdir(path);
}
