/* How much a program has written. */
#include "launcher.h"

#include <dirent.h>
#include <sys/statfs.h>

enum { BLOCK_BYTES = 4096, DEEPEST = 64 };

/* At least a block, so that the number of files is bounded too. */
static uint64_t weight(const struct stat *file)
{
    uint64_t bytes = file->st_blocks * 512ull;
    return bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
}

static DIR *list(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

/* What is too deep or locked to look into might hold anything, so it counts as `enough`. */
static uint64_t weigh(int parent, const char *name, uint64_t enough, int depth)
{
    if (depth > DEEPEST)
        return enough;
    DIR *folder = list(parent, name);
    if (!folder)
        return errno == EACCES ? enough : 0;
    uint64_t bytes = 0;
    struct stat file;
    for (struct dirent *each; bytes < enough && (each = readdir(folder));) {
        if (!strcmp(each->d_name, ".") || !strcmp(each->d_name, ".."))
            continue;
        if (fstatat(dirfd(folder), each->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0) {
            bytes += errno == EACCES ? enough : 0;
        } else if (!S_ISDIR(file.st_mode)) {
            bytes += weight(&file);
        } else {
            bytes += weight(&file) + weigh(dirfd(folder), each->d_name, enough, depth + 1);
        }
    }
    closedir(folder);
    return bytes;
}

/* Stops counting at `enough`. */
uint64_t weigh_folder(const char *path, uint64_t enough)
{
    return weigh(AT_FDCWD, path, enough, 0);
}

/* Exact, deleted files included, for a folder that is a file system of its own. */
uint64_t weigh_file_system(const char *path)
{
    struct statfs state;
    MUST(statfs(path, &state), "weigh %s", path);
    uint64_t bytes = (state.f_blocks - state.f_bfree) * state.f_bsize;
    uint64_t least = (state.f_files - state.f_ffree) * BLOCK_BYTES;
    return bytes > least ? bytes : least;
}

uint64_t weigh_deleted_files(int process_folder)
{
    DIR *open_files = list(process_folder, "fd");
    if (!open_files)
        return 0;
    uint64_t bytes = 0;
    struct stat file;
    for (struct dirent *each; (each = readdir(open_files));)
        if (!fstatat(dirfd(open_files), each->d_name, &file, 0) && S_ISREG(file.st_mode) &&
            !file.st_nlink)
            bytes += weight(&file);
    closedir(open_files);
    return bytes;
}
