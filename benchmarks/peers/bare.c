/* The floor: runs each tab-separated command on standard input with vfork, exec and wait4, and
 * answers with the CPU time and the wall time, in microseconds. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static pid_t start(char **argv)
{
    char *no_environment[] = {NULL};
    pid_t child = vfork();
    if (child == 0) {
        execve(argv[0], argv, no_environment);
        _exit(127);
    }
    return child;
}

int main(void)
{
    static char line[8192];
    int answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    while (fgets(line, sizeof line, stdin)) {
        char *argv[64] = {strtok(line, "\t\n")};
        for (int i = 1; i < 63 && argv[i - 1]; i++)
            argv[i] = strtok(NULL, "\t\n");

        int status;
        struct rusage used;
        long started = now_us();
        if (wait4(start(argv), &status, 0, &used) < 0 || status != 0)
            return 1;
        long cpu_us = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 +
                      used.ru_utime.tv_usec + used.ru_stime.tv_usec;
        dprintf(answers, "%ld %ld\n", cpu_us, now_us() - started);
    }
    return 0;
}
