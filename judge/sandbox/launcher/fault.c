/* Our own failures, on a channel that the program cannot write to. */
#include "launcher.h"

#include <stdarg.h>

static int channel = STDERR_FILENO;
static volatile bool seen; /* init shares it with the program until execve */

void faults_open(void)
{
    MUST(channel = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "keep standard error");
}

bool faults_seen(void)
{
    return seen;
}

/* Says "cannot ACTION: CAUSE" and exits. */
void fault(const char *format, ...)
{
    const char *cause = strerror(errno);
    char action[PATH_MAX + 100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    dprintf(channel, "cannot %s: %s\n", action, cause);
    seen = true;
    _exit(1);
}
