/* How much a program has written. */
#include "launcher.h"

#include <dirent.h>
#include <sys/statfs.h>

enum { BLOCK_BYTES = 4096, DEEPEST = 64 };

/* At least a block, so that the number of files is bounded too. */
uint64_t weight_of(const struct stat *file)
{
    uint64_t bytes = file->st_blocks * 512ull;
    return bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
}

static DIR *list(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

static bool is_settled(const struct weight *total, uint64_t most)
{
    return total->bytes > most || total->obstacle;
}

static void weigh(struct weight *total, int parent, const char *name, uint64_t most, int depth)
{
    if (depth > DEEPEST) {
        total->obstacle = TOO_DEEP;
        return;
    }
    DIR *folder = list(parent, name);
    if (!folder) {
        if (errno == EACCES)
            total->obstacle = UNREADABLE;
        return;
    }
    struct stat file;
    for (struct dirent *each; !is_settled(total, most) && (each = readdir(folder));) {
        if (!strcmp(each->d_name, ".") || !strcmp(each->d_name, ".."))
            continue;
        if (fstatat(dirfd(folder), each->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0) {
            if (errno == EACCES)
                total->obstacle = UNREADABLE;
            continue;
        }
        total->bytes += weight_of(&file);
        total->files++;
        if (S_ISDIR(file.st_mode))
            weigh(total, dirfd(folder), each->d_name, most, depth + 1);
    }
    closedir(folder);
}

/* Adds to `total`, and stops once that is over `most`. */
void weigh_folder(struct weight *total, const char *path, uint64_t most)
{
    weigh(total, AT_FDCWD, path, most, 0);
}

/* Exact, deleted files included, for a folder that is a file system of its own. */
void weigh_file_system(struct weight *total, const char *path)
{
    struct statfs state;
    MUST(statfs(path, &state), "weigh %s", path);
    uint64_t bytes = (state.f_blocks - state.f_bfree) * state.f_bsize;
    uint64_t files = state.f_files - state.f_ffree;
    total->bytes += bytes > files * BLOCK_BYTES ? bytes : files * BLOCK_BYTES;
    total->files += files;
}

/* A folder that is too deep or locked to look into might hold anything. */
enum scratch_excess excess_of(const struct weight *total, uint64_t most)
{
    if (total->bytes <= most)
        return total->obstacle;
    return total->files * BLOCK_BYTES > most ? TOO_MANY : TOO_LARGE;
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
            bytes += weight_of(&file);
    closedir(open_files);
    return bytes;
}
