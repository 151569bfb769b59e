/* What a program holds only through mappings: shared memory whose pages it has dropped from view,
 * and files that it has deleted. Neither shows as resident, or in a folder. */
#include "launcher.h"

#include <inttypes.h>

static void note(struct mappings *seen, uint64_t inode, uint64_t end, bool is_memory)
{
    size_t i = 0;
    while (i < seen->count && (seen->each[i].inode != inode || seen->each[i].is_memory != is_memory))
        i++;
    uint64_t before = i < seen->count ? seen->each[i].bytes : 0;
    if (end <= before)
        return;
    *(is_memory ? &seen->memory_bytes : &seen->file_bytes) += end - before;
    if (i < COUNT(seen->each)) { /* any more are counted each time they are met */
        seen->each[i] = (struct mapping){inode, end, is_memory};
        seen->count += i == seen->count;
    }
}

/* The size of what is mapped cannot be read, so it is taken to reach as far as any mapping does,
 * and for a file to be at least `least_file_bytes`. */
void count_mappings(struct mappings *seen, int task, uint64_t least_file_bytes)
{
    static char line[PATH_MAX + 200];
    int fd = openat(task, "maps", O_RDONLY | O_CLOEXEC);
    FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
    if (!maps)
        return;
    while (fgets(line, sizeof line, maps)) {
        uint64_t from, to, offset, inode;
        int name;
        if (!(strstr(line, " (deleted)\n") || strstr(line, " [anon_shmem:")) ||
            sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n", &from, &to,
                   &offset, &inode, &name) != 4)
            continue;
        uint64_t end = offset + (to - from);
        if (!strncmp(line + name, "/dev/zero ", 10) || line[name] == '[')
            note(seen, inode, end, true);
        else if (least_file_bytes)
            note(seen, inode, end > least_file_bytes ? end : least_file_bytes, false);
    }
    fclose(maps);
}
